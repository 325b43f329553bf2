# shellcheck shell=sh disable=SC2154
# Offers the first of `first` and `second` that exists. It prints fields that end with a zero byte: "file", "folder" or
# "missing", the path, the name and text of each .gitignore, and an empty one. A listing follows. Then it reads a
# size and that many bytes of names, and prints those files as tar archives.

export LC_ALL=C
path=$first
[ -e "$path" ] || path=$second
follow=
if [ -d "$path" ]; then
  cd "$path" || exit 1
  printf 'folder\0%s\0' "$PWD"
  find . -name .git -prune -o -name .gitignore -type f -exec sh -c '
    for name; do printf "%s\0" "$name"; tr -d "\000" <"$name"; printf "\0"; done' wafer {} + 2>/dev/null
  printf '\0'
  find . -mindepth 1 \( -name .git -o -name '.wafer-incoming-*' \) -prune -o -exec stat -c '%f %s %.9Y %n//' {} +
elif [ -e "$path" ]; then
  cd "${path%/*}/" || exit 1
  printf 'file\0%s\0\0' "$path"
  stat -L -c '%f %s %.9Y %n//' "./${path##*/}"
  follow=h
else
  printf 'missing\0\0\0'
fi
printf 'end //\n'
read -r size || exit 0
# Whether every file has come is for the other side to judge. A log that grows makes tar fail, too.
head -c "$size" | xargs -0 tar "-c${follow}f" - --no-recursion || :

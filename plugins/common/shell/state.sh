# shellcheck shell=sh
# Where Wafer keeps its files on this machine, unless the target's settings have said so.

w_state=${w_state:-${WAFER_HOME:+$WAFER_HOME/state}}
w_state=${w_state:-${XDG_STATE_HOME:-$HOME/.local/state}/wafer}

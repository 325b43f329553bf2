#include "output.hpp"

#include <isa-l/igzip_lib.h>

#include <fmt/format.h>

namespace wafer::trace {

namespace fs = std::filesystem;

Output::Output(const fs::path& path) : path_(fs::is_symlink(path) ? fs::weakly_canonical(path) : path) {
  if (fs::exists(path_) && !fs::is_regular_file(path_))
    throw usage_error(fmt::format("{} is not an ordinary file", path.string()));
  std::error_code ignored;  // open() reports whatever goes wrong with the folder
  fs::create_directories(path_.parent_path(), ignored);
  draft_ = path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), ::getpid());
  file_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file_) fail();
  if (path.extension() != ".gz") return;
  gzip_ = std::make_unique<isal_zstream>();
  isal_deflate_init(gzip_.get());
  tables_.resize(ISAL_DEF_LVL2_DEFAULT);
  gzip_->gzip_flag = IGZIP_GZIP;
  gzip_->level = 2;
  gzip_->level_buf = tables_.data();
  gzip_->level_buf_size = static_cast<std::uint32_t>(tables_.size());
}

Output::~Output() { ::unlink(draft_.c_str()); }

void Output::write(std::string_view text) {
  if ((pending_ += text).size() >= 1 << 20) flush(false);
}

std::uint64_t Output::finish() {
  flush(true);
  if (::fsync(file_.get()) != 0 || ::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  return size_;
}

void Output::flush(bool is_last) {
  if (!gzip_) {
    put(pending_);
    return pending_.clear();
  }
  gzip_->next_in = reinterpret_cast<std::uint8_t*>(pending_.data());
  gzip_->avail_in = static_cast<std::uint32_t>(pending_.size());
  gzip_->end_of_stream = is_last;
  while (is_last ? gzip_->internal_state.state != ZSTATE_END : gzip_->avail_in > 0) {
    char packed[1 << 16];
    gzip_->next_out = reinterpret_cast<std::uint8_t*>(packed);
    gzip_->avail_out = sizeof packed;
    if (isal_deflate(gzip_.get()) != COMP_OK) throw environment_error("cannot compress " + path_.string());
    put({packed, sizeof packed - gzip_->avail_out});
  }
  pending_.clear();
}

void Output::put(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail();
  size_ += bytes.size();
}

void Output::fail() const {
  throw environment_error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace wafer::trace

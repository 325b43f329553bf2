#include "output.hpp"

#include <isa-l/igzip_lib.h>

namespace wafer::trace {

Output::Output(const std::filesystem::path& path) : file_(path) {
  if (path.extension() != ".gz") return;
  gzip_ = std::make_unique<isal_zstream>();
  isal_deflate_init(gzip_.get());
  tables_.resize(ISAL_DEF_LVL2_DEFAULT);
  gzip_->gzip_flag = IGZIP_GZIP;
  gzip_->level = 2;
  gzip_->level_buf = tables_.data();
  gzip_->level_buf_size = static_cast<std::uint32_t>(tables_.size());
}

Output::~Output() = default;

void Output::write(std::string_view text) {
  if ((pending_ += text).size() >= 1 << 20) flush(false);
}

std::uint64_t Output::finish() {
  flush(true);
  file_.finish();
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
    if (isal_deflate(gzip_.get()) != COMP_OK) throw environment_error("cannot compress the trace");
    put({packed, sizeof packed - gzip_->avail_out});
  }
  pending_.clear();
}

void Output::put(std::string_view bytes) {
  file_.write(bytes);
  size_ += bytes.size();
}

}  // namespace wafer::trace

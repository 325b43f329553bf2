#pragma once

#include <sys/mman.h>

#include <new>
#include <type_traits>
#include <utility>

namespace wafer::trace {

/// A vector of plain values in pages of its own. To grow, it is remapped, where std::vector would copy it and hold
/// both.
template <typename T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  /// The values are not set.
  explicit Column(std::size_t size) : size_(size) { reserve(size + 1); }
  Column(Column&& other) noexcept { swap(other); }
  Column& operator=(Column other) noexcept {
    swap(other);
    return *this;
  }
  ~Column() {
    if (data_) ::munmap(data_, capacity_ * sizeof(T));
  }

  void push_back(const T& value) {
    if (size_ == capacity_) reserve(2 * capacity_ + 1024);
    data_[size_++] = value;
  }

  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::size_t size() const { return size_; }

 private:
  // From here on, huge pages save more in faults than they waste.
  static constexpr std::size_t kHugeBytes = 4 << 20;

  void reserve(std::size_t capacity) {
    const std::size_t bytes = capacity * sizeof(T);
    void* grown = data_ ? ::mremap(data_, capacity_ * sizeof(T), bytes, MREMAP_MAYMOVE)
                        : ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (grown == MAP_FAILED) throw std::bad_alloc();
    if (bytes >= kHugeBytes) ::madvise(grown, bytes, MADV_HUGEPAGE);
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  void swap(Column& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace wafer::trace

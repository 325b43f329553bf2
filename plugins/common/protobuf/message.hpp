#pragma once

#include <bit>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

namespace wafer::protobuf {

/// Walks the fields of a message. protozero only asserts a field's type, so this checks it.
class Message {
 public:
  explicit Message(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  /// Moves to the next field, if there is one. Throws protozero::exception at damage.
  bool next() {
    if (!reader_.next()) return false;
    field_ = reader_.tag();
    type_ = reader_.wire_type();
    number_ = type_ == Type::varint    ? reader_.get_uint64()
              : type_ == Type::fixed64 ? reader_.get_fixed64()
              : type_ == Type::fixed32 ? reader_.get_fixed32()
                                       : 0;
    const auto view = type_ == Type::length_delimited ? reader_.get_view() : protozero::data_view("", 0);
    bytes_ = {view.data(), view.size()};
    return true;
  }

  std::uint32_t field() const { return field_; }

  /// A field of another type gives 0 or nothing.
  std::uint64_t number() const { return number_; }
  std::int64_t integer() const { return static_cast<std::int64_t>(number_); }
  double real() const {
    return type_ == Type::fixed32 ? std::bit_cast<float>(static_cast<std::uint32_t>(number_))
                                  : std::bit_cast<double>(number_);
  }
  std::string_view bytes() const { return bytes_; }

  /// Adds the values of a repeated field, which may be packed.
  void append_to(std::vector<std::uint64_t>& values, bool is_fixed = false) const {
    if (type_ != Type::length_delimited) return values.push_back(number_);
    const char* const end = bytes_.data() + bytes_.size();
    for (const char* at = bytes_.data(); at != end && (!is_fixed || end - at >= 8); at += is_fixed ? 8 : 0) {
      values.push_back(is_fixed ? 0 : protozero::decode_varint(&at, end));
      if (is_fixed) std::memcpy(&values.back(), at, 8);
    }
  }

 private:
  using Type = protozero::pbf_wire_type;

  protozero::pbf_reader reader_;
  std::uint32_t field_ = 0;
  Type type_ = Type::varint;
  std::uint64_t number_ = 0;
  std::string_view bytes_;
};

/// The first field with this number. One that is absent gives 0 or nothing.
inline Message find_field(std::string_view bytes, std::uint32_t field) {
  for (Message message(bytes); message.next();) {
    if (message.field() == field) return message;
  }
  return Message("");
}

/// Calls `visit` with the bytes of each field with this number.
template <typename Visit>
void each_field(std::string_view bytes, std::uint32_t field, Visit visit) {
  for (Message message(bytes); message.next();) {
    if (message.field() == field) visit(message.bytes());
  }
}

}  // namespace wafer::protobuf

#include "state/network/packet.hpp"

#include <limits>
#include <string>
#include <utility>

#include "base/bytes/crc32.hpp"
#include "base/bytes/little_endian.hpp"
#include "base/math/checks.hpp"

namespace scree {
namespace {

constexpr std::uint8_t magic = 'S';
constexpr std::uint8_t version = 1;
constexpr std::size_t header_size = 3;
constexpr std::size_t checksum_size = 4;

/// A rounded state starts with these, over two bits that say which component of the orientation is left out.
enum Flag : std::uint8_t { Momenta = 4, Linear = 8, Angular = 16, AllFlags = 31 };

[[noreturn]] void fail_damaged(const char* cause) {
  check::fail("packet", std::string("is damaged: ") + cause, ErrorCode::BadFile);
}

template <class Number>
void put_fixed(Packet& bytes, Number number) {
  for (const std::byte byte : to_little_endian(number)) bytes.push_back(byte);
}

/// Seven bits a byte, lowest first. The top bit says that more follow.
void put_varying(Packet& bytes, std::uint64_t number) {
  for (; number >= 128; number /= 128) bytes.push_back(static_cast<std::byte>(number % 128 + 128));
  bytes.push_back(static_cast<std::byte>(number));
}

/// 0, -1, 1, -2, … become 0, 1, 2, 3, …
void put_count(Packet& bytes, std::int64_t count) {
  put_varying(bytes, count >= 0 ? 2 * static_cast<std::uint64_t>(count) : 2 * static_cast<std::uint64_t>(-count) - 1);
}

void put_exact(Packet& bytes, const CodedState& state) {
  const auto put_floats = [&](const auto& all) {
    for (const std::int64_t bits : all) put_fixed(bytes, static_cast<std::uint32_t>(bits));
  };
  for (const std::int64_t bits : state.position) put_fixed(bytes, bits);
  put_floats(state.orientation);
  put_floats(state.linear.counts);
  put_floats(state.angular.counts);
}

void put_rounded(Packet& bytes, const CodedState& state, const CodedState& last) {
  constexpr CodedState::Scaled zero;
  put_fixed(bytes,
            static_cast<std::uint8_t>(state.orientation[3] + (state.holds_momenta ? Momenta : 0) +
                                      (state.linear != zero ? Linear : 0) + (state.angular != zero ? Angular : 0)));
  for (std::size_t i = 0; i < 3; ++i) put_count(bytes, state.position[i] - last.position[i]);
  for (std::size_t i = 0; i < 3; ++i) put_count(bytes, state.orientation[i]);
  for (const CodedState::Scaled& vector : {state.linear, state.angular}) {
    if (vector == zero) continue;
    put_count(bytes, vector.exponent);
    for (const std::int64_t count : vector.counts) put_count(bytes, count);
  }
}

}  // namespace

PacketWriter::PacketWriter(const std::optional<Precision>& precision) : is_exact_(!precision) {
  for (const std::uint8_t byte : {magic, version, static_cast<std::uint8_t>(is_exact_ ? 0 : 1)})
    put_fixed(bytes_, byte);
  if (is_exact_) return;
  for (const float error : {precision->position, precision->orientation, precision->velocity, precision->spin})
    put_fixed(bytes_, error);
}

void PacketWriter::add(const PackedBody& packed) {
  put_varying(bytes_, packed.body.index - last_.body.index);
  put_varying(bytes_, packed.body.generation);
  is_exact_ ? put_exact(bytes_, packed.state) : put_rounded(bytes_, packed.state, last_.state);
  last_ = packed;
}

Packet PacketWriter::finish() && {
  put_fixed(bytes_, crc32(bytes_));
  return std::move(bytes_);
}

PacketReader::PacketReader(std::span<const std::byte> packet) : rest_(packet) {
  if (packet.size() < header_size + checksum_size) fail_damaged("it is too short");
  rest_ = packet.first(packet.size() - checksum_size);
  if (fixed<std::uint8_t>() != magic) check::fail("packet", "is not one that pack_states made", ErrorCode::BadFile);
  if (crc32(packet.first(packet.size() - checksum_size)) !=
      from_little_endian<std::uint32_t>(&*packet.last(checksum_size).begin()))
    fail_damaged("it does not match its checksum");
  if (const auto its_version = fixed<std::uint8_t>(); its_version != version)
    check::fail("packet", "has version " + std::to_string(its_version) + ", and this release reads only 1",
                ErrorCode::BadFile);
  const auto mode = fixed<std::uint8_t>();
  if (mode > 1) fail_damaged("it is neither exact nor rounded");
  if (mode == 1) precision_ = checked({fixed<float>(), fixed<float>(), fixed<float>(), fixed<float>()});
}

template <class Number>
Number PacketReader::fixed() {
  if (rest_.size() < sizeof(Number)) fail_damaged("it ends within a body");
  return from_little_endian<Number>(std::exchange(rest_, rest_.subspan(sizeof(Number))).data());
}

std::uint64_t PacketReader::varying() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = fixed<std::uint8_t>();
    number |= std::uint64_t{byte % 128U} << shift;
    if (byte < 128) return number;
  }
  fail_damaged("a number is too long");
}

std::int64_t PacketReader::count() {
  const std::uint64_t number = varying();
  if (number / 2 > 2 * largest_count) fail_damaged("a number is too large");
  const auto half = static_cast<std::int64_t>(number / 2);
  return number % 2 == 0 ? half : -half - 1;
}

CodedState::Scaled PacketReader::scaled() {
  const std::int64_t exponent = count();
  return {{count(), count(), count()}, exponent};
}

CodedState PacketReader::exact_state() {
  const auto single = [&]() -> std::int64_t { return fixed<std::uint32_t>(); };
  return {{fixed<std::int64_t>(), fixed<std::int64_t>(), fixed<std::int64_t>()},
          {single(), single(), single(), single()},
          {{single(), single(), single()}},
          {{single(), single(), single()}}};
}

CodedState PacketReader::rounded_state() {
  const auto flags = fixed<std::uint8_t>();
  if (flags > AllFlags) fail_damaged("a body has flags that do not exist");
  CodedState state{.position = last_.state.position, .holds_momenta = (flags & Momenta) != 0};
  for (std::int64_t& coordinate : state.position) {
    coordinate += count();
    if (std::abs(coordinate) > largest_count) fail_damaged("a position is too large");
  }
  state.orientation = {count(), count(), count(), flags % 4};
  if ((flags & Linear) != 0) state.linear = scaled();
  if ((flags & Angular) != 0) state.angular = scaled();
  return state;
}

std::optional<PackedBody> PacketReader::next() {
  if (rest_.empty()) return std::nullopt;
  constexpr std::uint32_t most = std::numeric_limits<std::uint32_t>::max();
  const std::uint64_t stride = varying();
  const std::uint64_t generation = varying();
  if (stride > most - last_.body.index || generation > most) fail_damaged("a handle is too large");
  if (stride == 0 && !is_first_) fail_damaged("it names a body twice");
  const BodyId body{last_.body.index + static_cast<std::uint32_t>(stride), static_cast<std::uint32_t>(generation)};
  is_first_ = false;
  return last_ = {body, precision_ ? rounded_state() : exact_state()};
}

}  // namespace scree

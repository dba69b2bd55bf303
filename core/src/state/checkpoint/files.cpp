// The public calls, which put checkpoints on streams and in files.
#include "state/checkpoint/files.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "state/checkpoint/replace_file.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path, std::error_code cause = {errno, std::generic_category()}) {
  throw std::system_error(cause, path.string() + ": cannot be written");
}

/// Takes over the file, which may be null with the cause in `errno`.
void write_and_close(const fs::path& path, std::FILE* opened, std::uint64_t offset,
                     FunctionRef<void(checkpoint::Sink)> write) {
  const auto close = [](std::FILE* open) { return std::fclose(open); };
  std::unique_ptr<std::FILE, decltype(close)> file(opened, close);
  if (file == nullptr || (offset > 0 && !files::seek(file.get(), offset))) fail_to_write(path);
  write([&](std::span<const std::byte> bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) fail_to_write(path);
  });
  if (!files::flush_to_disk(file.get()) || close(file.release()) != 0) fail_to_write(path);
}

Checkpoint read_stream(std::istream& stream, const std::string& name, const ResumeOptions& options) {
  const auto source = [&](std::span<std::byte> bytes) { return checkpoint::read_some(stream, bytes); };
  std::optional<Checkpoint> loaded;
  checkpoint::read_named(name, [&] { loaded.emplace(checkpoint::read(source, options)); });
  return std::move(*loaded);
}

}  // namespace

namespace checkpoint {

void write_partial(const fs::path& path, const fs::path& partial, std::uint64_t offset, FunctionRef<void(Sink)> write) {
  write_and_close(path, files::open_partial(partial), offset, write);
}

std::size_t read_some(std::istream& stream, std::span<std::byte> bytes) {
  stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  if (stream.bad()) throw Refusal("cannot be read", ErrorCode::InputOutput);
  return static_cast<std::size_t>(stream.gcount());
}

void read_named(const std::string& name, FunctionRef<void()> read) try { read(); } catch (const Refusal& refusal) {
  check::fail(name, refusal.what(), refusal.code);
} catch (const Error& error) {
  const std::string_view message = error.what();
  if (message.starts_with("threads") || message.starts_with("isa")) throw;  // not the file's fault
  check::fail(name, message, ErrorCode::BadFile);
}

}  // namespace checkpoint

void save_checkpoint(const fs::path& path, const World& world, const CheckpointExtras& extras) {
  if (path.empty()) check::fail("path", "must not be empty");
  const auto write = [&](checkpoint::Sink sink) { checkpoint::write(sink, world, extras); };
  if (!files::is_replaceable(path)) return write_and_close(path, files::open_in_place(path), 0, write);

  const fs::path partial = files::partial_path(path, std::random_device()());
  files::create_partial(path, partial);
  try {
    checkpoint::write_partial(path, partial, 0, write);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
  files::replace(path, partial);
}

Checkpoint load_checkpoint(const fs::path& path, const ResumeOptions& options) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    check::fail(path.string(), "cannot be opened: " + std::generic_category().message(errno), ErrorCode::InputOutput);
  return read_stream(file, path.string(), options);
}

void write_checkpoint(std::ostream& stream, const World& world, const CheckpointExtras& extras) {
  const auto check_stream = [&] {
    if (!stream) fail_to_write("checkpoint", std::make_error_code(std::errc::io_error));
  };
  const auto sink = [&](std::span<const std::byte> bytes) {
    stream.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    check_stream();
  };
  checkpoint::write(sink, world, extras);
  stream.flush();
  check_stream();
}

Checkpoint read_checkpoint(std::istream& stream, const ResumeOptions& options) {
  return read_stream(stream, "checkpoint", options);
}

}  // namespace scree

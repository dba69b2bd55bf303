// What the programs need of the system that standard C++ does not give. posix/ and windows/ each implement it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace scree::tools {

/// The first call of `main`. A limit on file size is then reported as a full disk is, and the standard streams carry
/// UTF-8 with plain line feeds.
void prepare_program();

/// The path of another program in the folder of this one, which was started as `own_name`.
std::filesystem::path program_beside(const char* own_name, const char* name);
/// Runs a program with `main`'s arguments from the third on, and ends as it does. Returns why it could not be started.
std::error_code hand_over(const std::filesystem::path& program, char** arguments);

/// The columns of the terminal that standard error goes to, or 0 if a line cannot be redrawn there.
std::size_t terminal_width();

/// The most physical memory that this process has held, in bytes.
std::uint64_t peak_memory();

/// Whether two absolute paths are spelt alike, to the file system. Neither needs to exist.
bool is_same_name(const std::filesystem::path& a, const std::filesystem::path& b);
bool is_open_as(const std::filesystem::path& path, std::FILE* stream);

// These open in binary mode. On failure they return null, with the cause in `errno`.

/// A second stream on standard output or standard error, which may be closed.
std::FILE* duplicate_stream(std::FILE* stream);
/// An existing file, for writing. It can be renamed or removed while it is open.
std::FILE* open_movable(const std::filesystem::path& path);
/// A new file in a folder, for writing and reading back. Nothing is left of it however the program ends.
std::FILE* open_scratch(const std::filesystem::path& folder);

}  // namespace scree::tools

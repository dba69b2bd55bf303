#include "tools/process.hpp"

#include <windows.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace scree::tools {
namespace {

namespace fs = std::filesystem;

std::map<Child, PROCESS_INFORMATION> children;

HANDLE open_inherited(const fs::path& path) {
  SECURITY_ATTRIBUTES inherited{.nLength = sizeof inherited, .bInheritHandle = TRUE};
  return CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, CREATE_ALWAYS, 0,
                     nullptr);
}

/// Nothing in it outlives a test that is cut short.
HANDLE job_of_tests() {
  static const HANDLE job = CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

std::optional<int> status_within(Child child, DWORD milliseconds) {
  const PROCESS_INFORMATION process = children.at(child);
  if (WaitForSingleObject(process.hProcess, milliseconds) != WAIT_OBJECT_0) return std::nullopt;
  DWORD status = 0;
  GetExitCodeProcess(process.hProcess, &status);
  CloseHandle(process.hThread);
  CloseHandle(process.hProcess);
  children.erase(child);
  return status == CONTROL_C_EXIT ? -SIGINT : static_cast<int>(status);
}

}  // namespace

Child start_program(const fs::path& directory, const std::string& program, const std::string& arguments) {
  std::string quoted = "'" + program + "' " + arguments;
  std::ranges::replace(quoted, '\'', '"');
  std::wstring line = fs::path(std::u8string(quoted.begin(), quoted.end())).native();
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdOutput = open_inherited(directory / "out"),
                     .hStdError = open_inherited(directory / "errors")};
  PROCESS_INFORMATION process{};
  SetConsoleCtrlHandler(nullptr, FALSE);  // A test run in the background inherits Ctrl-C ignored.
  const BOOL has_started =
      CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, directory.c_str(), &start, &process);
  CloseHandle(start.hStdOutput);
  CloseHandle(start.hStdError);
  if (has_started == 0) throw std::runtime_error("cannot start " + program);
  AssignProcessToJobObject(job_of_tests(), process.hProcess);
  const auto child = static_cast<Child>(process.dwProcessId);
  children[child] = process;
  return child;
}

int wait_for(Child child) { return status_within(child, INFINITE).value(); }

std::optional<int> status_of(Child child) { return status_within(child, 0); }

// As the console does it. Asking the console would signal the tests too, and cannot send its closing.
void send_signal(Child child, int signal) {
  const auto routine = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32"), "CtrlRoutine"));
  const std::uintptr_t event = signal == SIGINT ? CTRL_C_EVENT : CTRL_CLOSE_EVENT;
  CloseHandle(CreateRemoteThread(children.at(child).hProcess, nullptr, 0,
                                 reinterpret_cast<LPTHREAD_START_ROUTINE>(routine), reinterpret_cast<void*>(event), 0,
                                 nullptr));
}

void halt(Child child) {
  SuspendThread(children.at(child).hThread);
  CONTEXT registers{};
  registers.ContextFlags = CONTEXT_CONTROL;
  GetThreadContext(children.at(child).hThread, &registers);  // which waits for it
}

void carry_on(Child child) { ResumeThread(children.at(child).hThread); }

void kill_outright(Child child) {
  constexpr int killed = 137;
  TerminateProcess(children.at(child).hProcess, killed);
  if (wait_for(child) != killed) throw std::runtime_error("it had already ended");
}

Pipe::Pipe(const fs::path& directory) : name_(R"(\\.\pipe\)" + directory.filename().string()) {
  handle_ = reinterpret_cast<std::intptr_t>(
      CreateNamedPipeA(name_.c_str(), PIPE_ACCESS_INBOUND, PIPE_NOWAIT, 1, 0, 4096, 0, nullptr));
}

Pipe::~Pipe() { CloseHandle(reinterpret_cast<HANDLE>(handle_)); }

bool Pipe::take_byte() const {
  char byte = 0;
  DWORD count = 0;
  return ReadFile(reinterpret_cast<HANDLE>(handle_), &byte, 1, &count, nullptr) != 0 && count == 1;
}

}  // namespace scree::tools

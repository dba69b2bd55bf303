#include "tools/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

namespace scree::tools {
namespace {

int outcome_of(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status); }

}  // namespace

Child start_shell(const std::filesystem::path& directory, const std::string& command) {
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("fork failed");  // To kill(), -1 would mean every process.
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // Nothing outlives a test that is cut short.
    std::signal(SIGINT, SIG_DFL);      // A test run in the background inherits it ignored.
    if (chdir(directory.c_str()) == 0) execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  return child;
}

Child start_program(const std::filesystem::path& directory, const std::string& program, const std::string& arguments) {
  return start_shell(directory, "exec '" + program + "' >out 2>errors " + arguments);
}

int wait_for(Child child) {
  int status = 0;
  waitpid(child, &status, 0);
  return outcome_of(status);
}

std::optional<int> status_of(Child child) {
  int status = 0;
  return waitpid(child, &status, WNOHANG) == child ? std::optional(outcome_of(status)) : std::nullopt;
}

void send_signal(Child child, int signal) { kill(child, signal); }

void halt(Child child) {
  kill(child, SIGSTOP);
  waitpid(child, nullptr, WUNTRACED);
}

void carry_on(Child child) { kill(child, SIGCONT); }

void kill_outright(Child child) {
  kill(child, SIGKILL);
  if (wait_for(child) != -SIGKILL) throw std::runtime_error("it had already ended");
}

Pipe::Pipe(const std::filesystem::path& directory) : name_(directory / "pipe") {
  if (mkfifo(name_.c_str(), 0600) != 0) throw std::runtime_error("mkfifo failed");
  handle_ = open(name_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

Pipe::~Pipe() { close(static_cast<int>(handle_)); }

bool Pipe::take_byte() const {
  char byte = 0;
  return read(static_cast<int>(handle_), &byte, 1) == 1;
}

}  // namespace scree::tools

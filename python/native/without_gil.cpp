#include "native/without_gil.hpp"

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "scree/error.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace scree::python {
namespace {

/// It rises only under the GIL. Python forks under the GIL too, so meanwhile it can only fall.
std::atomic<int> calls_at_work = 0;
bool was_forked_in_mid_call = false;

}  // namespace

// Python may end a daemon thread as it takes the GIL back, which in a destructor would abort the process.
void without_gil(const std::function<void()>& work) {
  if (was_forked_in_mid_call) {
    throw Error(
        "this process was forked while another thread was in a long call to scree; fork at another time, or use the "
        "\"spawn\" start method",
        ErrorCode::Unsuitable);
  }
  std::exception_ptr failure;
  ++calls_at_work;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  --calls_at_work;
  PyEval_RestoreThread(thread);
  if (failure) std::rethrow_exception(failure);
}

void guard_forks() {
#ifndef _WIN32
  // The wait has an end, because a call may be reading a pipe that only the child will write to.
  const auto before = [] {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point end = Clock::now() + std::chrono::seconds(10);
    while (calls_at_work > 0 && Clock::now() < end) std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  const auto in_child = [] { was_forked_in_mid_call |= calls_at_work.exchange(0) > 0; };
  pthread_atfork(before, nullptr, in_child);
#endif
}

}  // namespace scree::python

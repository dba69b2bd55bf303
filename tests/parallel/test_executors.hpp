#pragma once

#include <optional>
#include <thread>
#include <vector>

#include "scree/executor.hpp"

namespace scree {

/// A new thread for each job, however few cores there are. ThreadSanitizer can follow it, as it cannot oneTBB.
class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(std::size_t threads) : concurrency_(threads) {}

  [[nodiscard]] std::size_t concurrency() const override { return concurrency_; }

  void start(std::size_t count, Job job) override {
    for (std::size_t index = 0; index < count; ++index) threads_.emplace_back([job, index] { job(index); });
  }

  void wait() noexcept override {
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

 private:
  std::size_t concurrency_;
  std::vector<std::thread> threads_;
};

/// Runs the jobs one by one, and only when waited for.
class LateExecutor final : public Executor {
 public:
  explicit LateExecutor(std::size_t threads) : concurrency_(threads) {}

  [[nodiscard]] std::size_t concurrency() const override { return concurrency_; }
  [[nodiscard]] int starts() const { return starts_; }

  void start(std::size_t count, Job job) override {
    ++starts_;
    count_ = count;
    job_ = job;
  }

  void wait() noexcept override {
    for (std::size_t index = 0; job_ && index < count_; ++index) (*job_)(index);
    job_.reset();
  }

 private:
  std::size_t concurrency_;
  std::size_t count_ = 0;
  std::optional<Job> job_;
  int starts_ = 0;
};

}  // namespace scree

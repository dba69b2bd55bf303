#include "mpi/ranks.hpp"

#include <array>
#include <numeric>

namespace scree::tools {

Ranks::Ranks(MPI_Comm communicator) : communicator_(communicator) {
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
}

std::pair<int, std::int64_t> Ranks::reduce_status(bool has_failed, std::int64_t value) {
  std::array<std::int64_t, 2> answers{has_failed ? -rank_ : -size_, value};
  MPI_Allreduce(MPI_IN_PLACE, answers.data(), answers.size(), MPI_INT64_T, MPI_MAX, communicator_);
  return {static_cast<int>(-answers[0]), answers[1]};
}

Failure Ranks::broadcast_failure(int rank, Failure failure) {
  std::array<int, 2> head{failure.status, static_cast<int>(failure.cause.size())};
  MPI_Bcast(head.data(), head.size(), MPI_INT, rank, communicator_);
  failure.cause.resize(head[1]);
  MPI_Bcast(failure.cause.data(), head[1], MPI_CHAR, rank, communicator_);
  return {head[0], std::move(failure.cause)};
}

Failure Ranks::fail(const Failure& mine) { return broadcast_failure(reduce_status(true, 0).first, mine); }

std::int64_t Ranks::largest(std::int64_t mine) {
  const auto [failed, value] = reduce_status(false, mine);
  if (failed != size_) throw broadcast_failure(failed, {});
  return value;
}

void Ranks::sum(std::span<double> numbers) {
  const auto count = static_cast<int>(numbers.size());
  std::vector<double> all(numbers.size() * size_);
  barrier();
  MPI_Allgather(numbers.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, communicator_);
  for (std::size_t i = 0; i < all.size(); ++i)
    numbers[i % count] = i < numbers.size() ? all[i] : numbers[i % count] + all[i];
}

std::vector<double> Ranks::join(std::span<const double> mine) {
  const auto count = static_cast<int>(mine.size());
  std::vector<int> counts(static_cast<std::size_t>(size_));
  std::vector<int> starts(counts.size());
  barrier();
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, communicator_);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<double> all(static_cast<std::size_t>(starts.back()) + static_cast<std::size_t>(counts.back()));
  MPI_Allgatherv(mine.data(), count, MPI_DOUBLE, all.data(), counts.data(), starts.data(), MPI_DOUBLE, communicator_);
  return all;
}

std::uint64_t Ranks::total(std::uint64_t mine) {
  barrier();
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_SUM, communicator_);
  return mine;
}

std::string Ranks::gather(const std::string& mine) {
  const auto size = static_cast<int>(mine.size());
  std::vector<int> sizes(size_);
  std::vector<int> starts(size_);
  barrier();
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, communicator_);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(static_cast<std::size_t>(starts.back()) + sizes.back(), '\0');
  barrier();
  MPI_Gatherv(mine.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR, 0, communicator_);
  return all;
}

}  // namespace scree::tools

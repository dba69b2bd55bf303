// scree-mpi: `scree run` on several ranks.
#include <algorithm>
#include <cstdio>
#include <thread>

#include "mpi/mpi_processes.hpp"
#include "output/platform.hpp"
#include "parallel/cpu_quota.hpp"
#include "run/messages.hpp"

namespace scree::tools {
namespace {

/// The cores that this rank is bound to, but no more than its share of the machine's or the container's.
int default_threads() {
  MPI_Comm machine = MPI_COMM_NULL;
  int neighbours = 1;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &neighbours);
  MPI_Comm_free(&machine);
  const int share = cores_within(static_cast<int>(std::thread::hardware_concurrency()), cpu_quota()) / neighbours;
  return std::clamp(share, 1, World().settings().threads);
}

int run_on(Ranks& ranks, int count, char** arguments) {
  const int threads = default_threads();
  if (ranks.rank() != 0) mute_messages();
  std::optional<RunOptions> options = read_mpi_command(count, arguments, ranks.rank() == 0);
  int signal = 0;
  if (options) {
    for (const char* flag : {"--events", "--record"}) {
      if (options->outputs.contains(flag)) throw Error(std::string(flag) + ": is not supported on MPI ranks");
    }
    if (options->execution.threads == 0) options->execution.threads = threads;
    MpiProcesses processes(ranks);
    signal = run(*options, processes);
  }
  ranks.barrier();
  return signal == 0 ? 0 : 128 + signal;
}

/// All ranks end with the same status, and rank 0 tells of a failure.
int run_to_the_end(int count, char** arguments) {
  Ranks ranks(MPI_COMM_WORLD);
  Failure failure;
  try {
    return run_on(ranks, count, arguments);
  } catch (const Failure& another_ranks) {
    failure = another_ranks;
  } catch (const std::exception&) {
    failure = ranks.fail(current_failure());
  }
  tell(failure.cause);
  return failure.status;
}

}  // namespace
}  // namespace scree::tools

int main(int count, char** arguments) {
  scree::tools::prepare_program();
  int provided = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
  const int status = scree::tools::run_to_the_end(count, arguments);
  // mpirun kills the other ranks once one has ended in failure, and they must have tidied up by then.
  std::fflush(nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}

// Each rank drops a ball on the one that the rank below has dropped.
#include <cmath>
#include <scree/distributed.hpp>

int main(int count, char** arguments) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  scree::World world;
  scree::distributed::Domain domain(MPI_COMM_WORLD, world);
  domain.enrol(world.add_body({.shape = world.add_shape(scree::Plane{}), .motion = scree::Motion::Static}), 0);
  domain.enrol(world.add_body({.shape = world.add_shape(scree::Sphere{0.5F}), .position = {0, 1.0 + 2 * rank, 0}}),
               1 + rank);
  for (int i = 0; i < 120; ++i) domain.step(1.0F / 60);

  bool is_stacked = true;
  for (const scree::BodyId body : world.bodies()) {
    if (domain.tenure(body) != scree::distributed::Tenure::Own) continue;
    is_stacked &= std::abs(world.position(body).y + 0.5 - static_cast<double>(domain.id_of(body))) < 0.01;
  }
  MPI_Finalize();
  return is_stacked ? 0 : 1;
}

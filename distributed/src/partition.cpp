#include "partition.hpp"

#include <zoltan.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace scree::distributed {
namespace {

struct Query {
  std::span<const LoadSample> samples;
  int rank;
};

int count_samples(void* query, int* status) {
  *status = ZOLTAN_OK;
  return static_cast<int>(static_cast<const Query*>(query)->samples.size());
}

void list_samples(void* query, int, int, ZOLTAN_ID_PTR global, ZOLTAN_ID_PTR local, int, float* weights, int* status) {
  const auto [samples, rank] = *static_cast<const Query*>(query);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    global[2 * i] = static_cast<ZOLTAN_ID_TYPE>(rank);
    global[2 * i + 1] = local[i] = static_cast<ZOLTAN_ID_TYPE>(i);
    weights[i] = samples[i].weight;
  }
  *status = ZOLTAN_OK;
}

int count_dimensions(void*, int* status) {
  *status = ZOLTAN_OK;
  return 3;
}

void locate_sample(void* query, int, int, ZOLTAN_ID_PTR, ZOLTAN_ID_PTR local, double* coordinates, int* status) {
  const Position& position = static_cast<const Query*>(query)->samples[*local].position;
  std::ranges::copy(std::array{position.x, position.y, position.z}, coordinates);
  *status = ZOLTAN_OK;
}

void check_zoltan(int status) {
  if (status != ZOLTAN_OK && status != ZOLTAN_WARN) throw std::runtime_error("Zoltan could not share out the bodies");
}

/// Lists that Zoltan is told not to make, but needs a place for.
struct Lists {
  int count = 0;
  ZOLTAN_ID_PTR global = nullptr;
  ZOLTAN_ID_PTR local = nullptr;
  int* ranks = nullptr;
  int* parts = nullptr;
};

}  // namespace

Partition::Partition(MPI_Comm communicator) {
  float version = 0;
  check_zoltan(Zoltan_Initialize(0, nullptr, &version));
  zoltan_ = Zoltan_Create(communicator);
  if (zoltan_ == nullptr) throw std::bad_alloc();
  // With rectilinear blocks and average cuts, a cut falls between two layers of a lattice and not through one.
  for (const auto& [name, value] :
       std::initializer_list<std::pair<const char*, const char*>>{{"DEBUG_LEVEL", "0"},
                                                                  {"LB_METHOD", "RCB"},
                                                                  {"NUM_GID_ENTRIES", "2"},
                                                                  {"OBJ_WEIGHT_DIM", "1"},
                                                                  {"RETURN_LISTS", "NONE"},
                                                                  {"KEEP_CUTS", "1"},
                                                                  {"REMAP", "0"},
                                                                  {"CHECK_GEOM", "0"},
                                                                  {"IMBALANCE_TOL", "1e30"},
                                                                  {"RCB_RECTILINEAR_BLOCKS", "1"},
                                                                  {"AVERAGE_CUTS", "1"}}) {
    Zoltan_Set_Param(zoltan_, name, value);
  }
}

Partition::~Partition() {
  int is_over = 0;
  MPI_Finalized(&is_over);
  if (is_over == 0) Zoltan_Destroy(&zoltan_);
}

void Partition::cut(std::span<const LoadSample> samples, MpiProcessGroup& group) {
  Query query{samples, group.rank()};
  Zoltan_Set_Num_Obj_Fn(zoltan_, count_samples, &query);
  Zoltan_Set_Obj_List_Fn(zoltan_, list_samples, &query);
  Zoltan_Set_Num_Geom_Fn(zoltan_, count_dimensions, &query);
  Zoltan_Set_Geom_Fn(zoltan_, locate_sample, &query);
  // Zoltan would wait for ever for a rank that has failed, so first make sure that none has.
  group.barrier();

  std::array<int, 3> unused{};
  Lists in;
  Lists out;
  check_zoltan(Zoltan_LB_Partition(zoltan_, &unused[0], &unused[1], &unused[2], &in.count, &in.global, &in.local,
                                   &in.ranks, &in.parts, &out.count, &out.global, &out.local, &out.ranks, &out.parts));
  check_zoltan(Zoltan_RCB_Box(zoltan_, group.rank(), &unused[0], &cell_.low.x, &cell_.low.y, &cell_.low.z,
                              &cell_.high.x, &cell_.high.y, &cell_.high.z));
  is_made_ = true;
}

int Partition::rank_at(const Position& position) const {
  std::array coordinates{position.x, position.y, position.z};
  int rank = 0;
  if (is_made_) check_zoltan(Zoltan_LB_Point_Assign(zoltan_, coordinates.data(), &rank));
  return rank;
}

}  // namespace scree::distributed

// The only file that calls Qhull. It uses only Qhull's topology (which points share a face), so results do not depend
// on Qhull's rounding.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "base/math/checks.hpp"
#include "model/shapes/polyhedron.hpp"

extern "C" {
#include <libqhull_r/libqhull_r.h>
}

namespace scree {
namespace {

/// Qhull writes its messages to a file, and to standard error if it is given none.
std::FILE* open_sink() {
#ifdef _WIN32
  std::FILE* sink = std::fopen("NUL", "w");
#else
  std::FILE* sink = std::fopen("/dev/null", "r+");
#endif
  if (sink == nullptr) sink = std::tmpfile();
  if (sink == nullptr)
    check::fail("points", "cannot build a hull, because no file can be opened for Qhull's messages",
                ErrorCode::InputOutput);
  return sink;
}

class QhullRun {
 public:
  QhullRun() : state_(std::make_unique<qhT>()), sink_(open_sink()) { qh_zero(state_.get(), sink_); }
  QhullRun(const QhullRun&) = delete;
  QhullRun& operator=(const QhullRun&) = delete;

  ~QhullRun() {
    int blocks_left = 0;
    int bytes_left = 0;
    qh_freeqhull(state_.get(), False);
    qh_memfreeshort(state_.get(), &blocks_left, &bytes_left);
    std::fclose(sink_);
  }

  bool build(std::span<const Position> points, double tolerance) {
    for (const Position& p : points) coordinates_.insert(coordinates_.end(), {p.x, p.y, p.z});
    // Qhull reads numbers by the C locale, so the tolerance goes in as a unit of length and not as a decimal fraction.
    if (tolerance > 0) {
      for (coordT& coordinate : coordinates_) coordinate /= tolerance;
    }
    std::string options = tolerance > 0 ? "qhull Pp C-1" : "qhull Pp";
    const int status = qh_new_qhull(state_.get(), 3, static_cast<int>(points.size()), coordinates_.data(), False,
                                    options.data(), nullptr, sink_);
    if (status == qh_ERRmem) throw std::bad_alloc();
    return status == qh_ERRnone;
  }

  /// The list ends with a sentinel.
  [[nodiscard]] const facetT* first_facet() const { return state_->facet_list; }

  [[nodiscard]] Loop corners(const facetT& facet) const {
    Loop loop;
    for (const setelemT* element = facet.vertices->e; element->p != nullptr; ++element) {
      loop.push_back(static_cast<std::size_t>(static_cast<const vertexT*>(element->p)->point - coordinates_.data()) /
                     3);
    }
    return loop;
  }

 private:
  std::vector<coordT> coordinates_;
  std::unique_ptr<qhT> state_;
  std::FILE* sink_;
};

}  // namespace

std::optional<std::vector<Loop>> hull_faces(std::span<const Position> points, double tolerance) {
  QhullRun run;
  if (!run.build(points, tolerance)) return std::nullopt;
  std::vector<Loop> faces;
  for (const facetT* facet = run.first_facet(); facet->next != nullptr; facet = facet->next) {
    faces.push_back(run.corners(*facet));
    wind_anticlockwise(faces.back(), points, {facet->normal[0], facet->normal[1], facet->normal[2]});
  }
  std::sort(faces.begin(), faces.end());
  return faces;
}

}  // namespace scree

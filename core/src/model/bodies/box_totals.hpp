#pragma once

#include "scree/math.hpp"

namespace scree {

/// What a step adds up to find the stress in a periodic box, and to hold it at a pressure.
struct BoxTotals {
  Symmetric3<double> virial;  ///< N·m·s: each contact's impulse times its branch vector
  Symmetric3<double> motion;  ///< J: mass times velocity times velocity, relative to the box's flow
  Position momentum;          ///< likewise relative
  double mass = 0;
  double inertia = 0;       ///< kg·m²: mass times the square of the diameter
  double contact_time = 0;  ///< s: the length of each pass, for each of its contacts that pushed
  double impedance = 0;     ///< the same, each times the contact's force for a unit mass and speed

  /// Adds the symmetric part of a ⊗ b.
  static void add_product(Symmetric3<double>& sum, const Position& a, const Position& b) {
    add(sum, {a.x * b.x, a.y * b.y, a.z * b.z, (a.x * b.y + a.y * b.x) / 2, (a.x * b.z + a.z * b.x) / 2,
              (a.y * b.z + a.z * b.y) / 2});
  }

  void operator+=(const BoxTotals& more) {
    add(virial, more.virial);
    add(motion, more.motion);
    momentum += more.momentum;
    mass += more.mass;
    inertia += more.inertia;
    contact_time += more.contact_time;
    impedance += more.impedance;
  }

 private:
  static void add(Symmetric3<double>& sum, const Symmetric3<double>& more) {
    sum = {sum.xx + more.xx, sum.yy + more.yy, sum.zz + more.zz, sum.xy + more.xy, sum.xz + more.xz, sum.yz + more.yz};
  }
};

}  // namespace scree

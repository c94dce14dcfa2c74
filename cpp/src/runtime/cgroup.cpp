#include "runtime/cgroup.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace gaussib {

namespace {

/// The number at a place in a file. NaN for a missing file, and for no limit: "max" or -1.
double number_in(const std::string& path, int place = 0) {
  std::ifstream file(path);
  std::string word;
  for (int i = 0; i <= place; ++i) file >> word;
  const long long value = file ? std::strtoll(word.c_str(), nullptr, 10) : 0;
  return value > 0 ? static_cast<double>(value) : std::numeric_limits<double>::quiet_NaN();
}

void tighten(CgroupLimits& limits, const std::string& folder) {
  const auto in = [&](const char* name, int place = 0) { return number_in(folder + name, place); };
  limits.cpus = std::fmin(limits.cpus, in("/cpu.max") / in("/cpu.max", 1));
  limits.cpus = std::fmin(limits.cpus, in("/cpu.cfs_quota_us") / in("/cpu.cfs_period_us"));
  limits.bytes = std::fmin(limits.bytes, in("/memory.max"));
  limits.bytes = std::fmin(limits.bytes, in("/memory.limit_in_bytes"));
}

}  // namespace

CgroupLimits cgroup_limits(const std::string& membership, const std::string& mount) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  CgroupLimits limits{kNone, kNone};
  std::ifstream lines(membership);
  // Each line is number:controllers:path. Version 2 names no controllers, and has one tree for all.
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(std::getline(std::getline(lines, number, ':'), controllers, ':'), path)) {
    std::string folder = mount;
    folder.append("/").append(controllers);
    const std::size_t root = folder.size();
    // A container may see its own group at the root, whatever the path says.
    for (folder += path; folder.size() > root; folder.resize(folder.rfind('/'))) {
      tighten(limits, folder);
    }
    tighten(limits, folder);
  }
  return limits;
}

}  // namespace gaussib

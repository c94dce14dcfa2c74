// The limits of control groups, read from folders laid out as Linux lays them out.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "check.hpp"
#include "runtime/cgroup.hpp"

namespace {

gaussib::CgroupLimits limits_of(const std::string& membership,
                                std::map<std::string, std::string> files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("gaussib-cgroup-" + std::to_string(getpid()));
  files["membership"] = membership;
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const gaussib::CgroupLimits limits = gaussib::cgroup_limits(root / "membership", root);
  fs::remove_all(root);
  return limits;
}

}  // namespace

int main() {
  const auto container = limits_of("0::/", {{"cpu.max", "150000 100000"}, {"memory.max", "4096"}});
  CHECK(container.cpus == 1.5);
  CHECK(container.bytes == 4096);

  // A scheduler limits the job, and runs the process in a group below it.
  const auto job = limits_of("0::/job/step", {{"job/memory.max", "1000"},
                                              {"job/cpu.max", "800000 100000"},
                                              {"job/step/memory.max", "max"},
                                              {"job/step/cpu.max", "300000 100000"},
                                              {"other/memory.max", "10"}});
  CHECK(job.cpus == 3);
  CHECK(job.bytes == 1000);

  // In version 1 a container sees its own group at the root of each controller's tree.
  const auto old = limits_of("5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n0::/",
                             {{"memory/memory.limit_in_bytes", "2048"},
                              {"cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                              {"cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  CHECK(old.cpus == 0.5);
  CHECK(old.bytes == 2048);

  const auto none = limits_of("1:cpu:/\n0::/", {{"cpu.max", "max 100000"},
                                                {"cpu/cpu.cfs_quota_us", "-1"},
                                                {"cpu/cpu.cfs_period_us", "100000"}});
  CHECK(std::isinf(none.cpus) && std::isinf(none.bytes));
  CHECK(std::isinf(limits_of("", {}).bytes));
  return check::report();
}

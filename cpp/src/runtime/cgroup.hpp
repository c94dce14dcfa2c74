// The limits that a container or a batch scheduler sets through Linux's control groups.
#pragma once

#include <string>

namespace gaussib {

/// Each is infinite where there is no limit.
struct CgroupLimits {
  double cpus;
  double bytes;
};

/// The tightest limits on this process's groups and their ancestors, in versions 1 and 2.
/// `membership` lists the groups, and `mount` is the folder that holds them.
CgroupLimits cgroup_limits(const std::string& membership = "/proc/self/cgroup",
                           const std::string& mount = "/sys/fs/cgroup");

}  // namespace gaussib

//! How much more memory this process may take: the least that the machine, its cgroups and its `ulimit` leave.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use procfs_core::process::{Limit, LimitValue, Limits, MountInfo, Status};
use procfs_core::{FromRead, ProcessCGroups};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

const PROCESS: &str = "/proc/self";

/// Bytes that are left.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// For values. The system may grant more, and kill the process when it uses them.
    pub memory: u64,
    /// Of address space, which also counts what is only reserved.
    pub addresses: u64,
}

impl Room {
    /// What cannot be found out is taken as unlimited.
    pub fn now() -> Self {
        let process = Path::new(PROCESS);
        let status = Status::from_file(process.join("status"));
        let held = status.map(|held| [held.rssanon, held.vmdata, held.vmsize]).unwrap_or_default();
        let [resident, data, mapped] = held.map(|kilobytes| kilobytes.unwrap_or(0) << 10);
        let left = |limit: Limit, held| match limit.soft_limit {
            LimitValue::Value(bytes) => bytes.saturating_sub(held),
            LimitValue::Unlimited => u64::MAX,
        };
        let [for_data, addresses] = Limits::from_file(process.join("limits"))
            .map_or([u64::MAX; 2], |limits| {
                [left(limits.max_data_size, data), left(limits.max_address_space, mapped)]
            });
        Self { memory: TOTAL.saturating_sub(resident).min(for_data), addresses }
    }
}

/// The bytes of memory that the process may hold in all.
pub static TOTAL: LazyLock<u64> = LazyLock::new(|| {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let machine = System::new_with_specifics(wanted)
        .ok()
        .map(|system| system.total_memory())
        .filter(|&bytes| bytes > 0);
    machine.into_iter().chain(cgroup_limit(Path::new(PROCESS))).min().unwrap_or(u64::MAX)
});

/// The least limit on the cgroup of `process` or on any above it: SLURM limits a job, and runs its tasks further down.
fn cgroup_limit(process: &Path) -> Option<u64> {
    let cgroups = ProcessCGroups::from_file(process.join("cgroup")).ok()?;
    let mounts = fs::read_to_string(process.join("mountinfo")).ok()?;
    let limit = |mount: MountInfo| {
        let (controller, file) = match &*mount.fs_type {
            "cgroup2" => (None, "memory.max"),
            "cgroup" if mount.super_options.contains_key("memory") => {
                (Some("memory".to_owned()), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let own = cgroups.0.iter().find(|cgroup| match &controller {
            Some(controller) => cgroup.controllers.contains(controller),
            None => cgroup.hierarchy == 0,
        })?;
        // A container may see only its own branch of the tree.
        let below = Path::new(&own.pathname).strip_prefix(&mount.root).unwrap_or(Path::new(""));
        let files = below.ancestors().map(|folder| mount.mount_point.join(folder).join(file));
        files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
    };
    mounts.lines().filter_map(|line| MountInfo::from_line(line).ok()).filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = "cgroup cgroup rw,memory";
    const V2: &str = "cgroup2 cgroup2 rw";

    /// The limit of a process in `cgroups`, where the branch `root` is mounted with these `files`.
    fn limit(cgroups: &str, kind: &str, root: &str, files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        let tree = folder.path().join("tree");
        for (name, bytes) in files {
            fs::create_dir_all(tree.join(name).parent().unwrap()).unwrap();
            fs::write(tree.join(name), format!("{bytes}\n")).unwrap();
        }
        let mount = format!("40 36 0:36 {root} {} rw shared:9 - {kind}\n", tree.display());
        fs::write(folder.path().join("mountinfo"), mount).unwrap();
        fs::write(folder.path().join("cgroup"), cgroups).unwrap();
        cgroup_limit(folder.path())
    }

    #[test]
    fn a_jobs_limit_is_seen_from_its_task() {
        let v2 = [
            ("slurm/memory.max", "9000"),
            ("slurm/job_7/memory.max", "4000"),
            ("slurm/job_7/task_0/memory.max", "max"),
            ("slurm/job_8/memory.max", "1000"),
        ];
        assert_eq!(limit("0::/slurm/job_7/task_0\n", V2, "/", &v2), Some(4000));
        assert_eq!(limit("0::/other\n", V2, "/", &v2), None);
        let v1 = [
            ("slurm/job_7/memory.limit_in_bytes", "4000"),
            ("slurm/job_7/task_0/memory.limit_in_bytes", "9223372036854771712"),
        ];
        let cgroups = "5:cpu,cpuacct:/\n4:memory:/slurm/job_7/task_0\n0::/\n";
        assert_eq!(limit(cgroups, V1, "/", &v1), Some(4000));
    }

    #[test]
    fn a_container_sees_the_limit_of_its_own_branch() {
        assert_eq!(limit("0::/\n", V2, "/", &[("memory.max", "4000")]), Some(4000));
        let v1 = [("memory.limit_in_bytes", "4000"), ("job/memory.limit_in_bytes", "3000")];
        assert_eq!(limit("4:memory:/docker/a/job\n", V1, "/docker/a", &v1), Some(3000));
    }
}

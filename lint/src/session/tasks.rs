//! The tasks of a session, each with the request that created it.

use mcplumb_scan::json::Json;
use mcplumb_schema::Side;

use super::request::Request;
use crate::envelope::hash_str;
use crate::recent::Recent;

/// The name of a `status` that can no longer change.
pub(crate) fn final_status(status: Json<'_>) -> Option<&'static str> {
    ["completed", "failed", "cancelled"].into_iter().find(|name| status.is_str(name))
}

pub(super) struct Task<'l> {
    pub request: Request<'l>,
    pub has_ended: bool,
}

/// The hash of a task's id, and the side that requested the task. Each receiver chooses its own ids.
pub(crate) type TaskKey = (u64, Side);

pub(crate) type TaskMap<T> = Recent<TaskKey, T, 4096>;

pub(super) type Tasks<'l> = TaskMap<Task<'l>>;

impl<T> TaskMap<T> {
    /// The key of the task whose id has this hash. It is `None` if the requester is unknown, and
    /// both sides have such a task.
    pub fn key(&self, id: u64, requester: Option<Side>) -> Option<TaskKey> {
        let has = |side| self.get(&(id, side)).is_some();
        let requester = requester.or_else(|| match (has(Side::Client), has(Side::Server)) {
            (true, true) => None,
            (false, true) => Some(Side::Server),
            _ => Some(Side::Client),
        });
        Some((id, requester?))
    }

    /// The key of a task object.
    pub fn key_of(&self, task: Json<'_>, requester: Option<Side>) -> Option<TaskKey> {
        self.key(hash_str(task.get("taskId")?)?, requester)
    }
}

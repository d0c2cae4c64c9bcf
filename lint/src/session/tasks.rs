//! The tasks of a session, each with the request that created it.

use mcplumb_scan::json::Json;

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

/// By the hash of the task's id.
pub(super) type Tasks<'l> = Recent<u64, Task<'l>, 4096>;

/// The key of a task object in [`Tasks`].
pub(super) fn key_of(task: Json<'_>) -> Option<u64> {
    hash_str(task.get("taskId")?)
}

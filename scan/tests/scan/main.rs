mod broken;
mod chunks;
mod context;
mod forms;
mod harness;
mod json;
mod limits;

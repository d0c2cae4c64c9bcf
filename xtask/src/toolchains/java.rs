//! The JDK, and the pinned Maven packages.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{maven_install, run};

/// For runs that are too short for the optimising compiler and a parallel collector to pay off.
pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// A class path with the libraries of `xtask/pom.xml`.
pub fn jars() -> Result<String> {
    Ok(format!("{}/*", maven_install("jars", "pom.xml")?.display()))
}

/// A class path with the libraries of `xtask/oldest/pom.xml`.
pub fn oldest_jars() -> Result<String> {
    Ok(format!("{}/*", maven_install("jars-oldest", "oldest/pom.xml")?.display()))
}

/// Compiles the files in `folder` and below it, with every warning denied.
pub fn compile(folder: &Path, jars: &str) -> Result<()> {
    let sources = run(Command::new("find").args([".", "-name", "*.java"]).current_dir(folder))?;
    let flags = "--release 17 -encoding US-ASCII -proc:none -Werror -Xlint:all,-path \
        -Xdoclint:all,-missing -d classes -cp";
    let mut javac = Command::new("javac");
    javac.args(QUICK_START.map(|flag| format!("-J{flag}"))).args(flags.split(' ')).arg(jars);
    run(javac.args(sources.lines()).current_dir(folder)).map(drop)
}

/// The arguments with which `java` finds what [`compile`] made.
pub fn class_path(folder: &Path, jars: &str) -> [String; 2] {
    ["-cp".to_owned(), format!("{}:{jars}", folder.join("classes").display())]
}

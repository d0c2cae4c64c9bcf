//! Python: ruff, `mypy --strict`, and pydantic for the corpus.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use mcplumb_codegen::Language;

use super::judge::ensure_same;
use super::peers::example;
use super::{Built, Subject};
use crate::toolchains;

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    subjects
        .iter()
        .try_for_each(|subject| subject.write(&subject.options(Language::Python), folder))?;
    fs::write(folder.join("runner.py"), include_str!("runners/runner.py"))?;
    fs::write(folder.join("test_usage.py"), include_str!("runners/test_usage.py"))?;
    fs::copy(example("server.py"), folder.join("server.py"))?;
    let python = || {
        let mut command = Command::new(toolchains::python("python")?);
        command.args(["-W", "error"]).current_dir(folder);
        anyhow::Ok(command)
    };
    for check in [
        "ruff check --isolated --no-respect-gitignore",
        "ruff format --isolated --no-respect-gitignore --diff",
        "mypy --strict .",
        "unittest test_usage",
    ] {
        toolchains::run(python()?.arg("-m").args(check.split(' ')))?;
    }
    let answers = toolchains::run(python()?.arg("runner.py").stdin(File::open(questions)?))?;

    let floor = toolchains::oldest_python_packages()?;
    toolchains::run(python()?.env("PYTHONPATH", &floor).args(["-m", "unittest", "test_usage"]))?;
    let again = toolchains::run(
        python()?.env("PYTHONPATH", &floor).arg("runner.py").stdin(File::open(questions)?),
    )?;
    ensure_same("pydantic", &again, &answers)?;
    let program = toolchains::python("python")?;
    let [runner, server] =
        ["runner.py", "server.py"].map(|it| vec![program.clone().into(), folder.join(it).into()]);
    Ok(Built { answers, runner, server })
}

//! Installs each package in `generated/` from its folder, and runs the manual's example on it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::go::go;
use super::typescript::TSC_FLAGS;
use crate::context::Context;
use crate::toolchains::{dotnet, java, node_modules, python, run};

/// Takes the package's folder, and an empty project that holds the example. Returns its output.
type User = fn(package: &Path, project: &Path) -> Result<String>;

pub fn install_and_use(cx: &Context) -> Result<()> {
    let page = |name| fs::read_to_string(cx.root.join("docs").join(name));
    let manual = page("other-languages.md")? + &page("java-and-csharp.md")?;
    let users: [(_, _, User); 5] = [
        ("typescript", "example.mts", with_npm),
        ("python", "example.py", with_pip),
        ("go", "example.go", with_go),
        ("java", "Example.java", with_maven),
        ("csharp", "Example.cs", with_dotnet),
    ];
    for (language, file, user) in users {
        let (example, rest) = fenced(&manual, language)?;
        let (expected, _) = fenced(rest, "text")?;
        let folder = cx.scratch.join("packages").join(language);
        let (package, project) = (folder.join("package"), folder.join("project"));
        fs::create_dir_all(&project)?;
        fs::write(project.join(file), example)?;
        // Installers leave build output in the folder, so they get a copy.
        run(Command::new("cp")
            .arg("-R")
            .arg(cx.root.join("generated").join(language))
            .arg(&package))?;
        let printed = user(&package, &project)?;
        ensure!(printed == expected, "the manual's {language} example prints instead:\n{printed}");
        println!("generated/{language} installs, and runs the manual's example");
    }
    Ok(())
}

/// The first code block in `language`, and the text after it.
fn fenced<'a>(markdown: &'a str, language: &str) -> Result<(&'a str, &'a str)> {
    let start = markdown.split_once(&format!("```{language}\n"));
    let block = start.and_then(|(_, rest)| rest.split_once("```"));
    block.with_context(|| format!("the manual lacks a {language} block"))
}

fn with_npm(package: &Path, project: &Path) -> Result<String> {
    fs::write(project.join("package.json"), "{}")?;
    run(Command::new("npm").args(["install", "--no-audit"]).arg(package).current_dir(project))?;
    let mut tsc = Command::new(node_modules()?.join(".bin/tsc"));
    run(tsc.args(TSC_FLAGS.split(' ')).arg("example.mts").current_dir(project))?;
    run(Command::new("node").arg("example.mjs").current_dir(project))
}

fn with_pip(package: &Path, project: &Path) -> Result<String> {
    run(Command::new(python("pip")?)
        .args(["install", "--no-deps", "--target"])
        .args([project, package]))?;
    run(Command::new(python("mypy")?).args(["--strict", "example.py"]).current_dir(project))?;
    run(Command::new(python("python")?).arg("example.py").current_dir(project))
}

fn with_go(package: &Path, project: &Path) -> Result<String> {
    let replace = format!("mcplumb/mcp={}", package.display());
    run(go(project).args(["mod", "init", "example"]))?;
    run(go(project).args(["mod", "edit", "-require", "mcplumb/mcp@v0.0.0", "-replace", &replace]))?;
    run(go(project).args(["run", "."]))
}

fn with_maven(package: &Path, project: &Path) -> Result<String> {
    run(Command::new("mvn").args(["--batch-mode", "--quiet", "compile"]).current_dir(package))?;
    let class_path = java::class_path(&package.join("target"), &java::jars()?);
    run(Command::new("java").args(class_path).arg("Example.java").current_dir(project))
}

fn with_dotnet(package: &Path, project: &Path) -> Result<String> {
    let reference = format!(r#"<ProjectReference Include="{}/*.csproj"/>"#, package.display());
    let targets = format!("<Project><ItemGroup>{reference}</ItemGroup></Project>");
    fs::write(project.join("Directory.Build.targets"), targets)?;
    run(dotnet::command()?.arg(dotnet::build(project, "Example")?))
}

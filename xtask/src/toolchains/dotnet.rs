//! The .NET SDK of `xtask/dotnet.txt`. Nothing that it builds here needs a NuGet package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{conda_install, run};

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <StartupObject>MAIN</StartupObject>
    <TargetFramework>net8.0</TargetFramework>
    <Nullable>enable</Nullable>
    <WarningLevel>9999</WarningLevel>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <GenerateDocumentationFile>true</GenerateDocumentationFile>
    <RunAnalyzers>false</RunAnalyzers>
    <DebugType>none</DebugType>
    <InvariantGlobalization>true</InvariantGlobalization>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
</Project>
"#;

const NO_PACKAGES: &str =
    "<configuration><packageSources><clear/></packageSources></configuration>";

pub fn command() -> Result<Command> {
    let mut dotnet = Command::new(conda_install("dotnet", "dotnet.txt")?.join("lib/dotnet/dotnet"));
    for name in [
        "NOLOGO",
        "CLI_TELEMETRY_OPTOUT",
        "CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
        "SYSTEM_GLOBALIZATION_INVARIANT",
    ] {
        dotnet.env(format!("DOTNET_{name}"), "true");
    }
    dotnet.env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    Ok(dotnet)
}

/// Builds the files in `folder` and below it, with every warning denied, into a program that starts
/// in the class `main`. Returns the path to pass to [`command`].
pub fn build(folder: &Path, main: &str) -> Result<PathBuf> {
    fs::write(folder.join("program.csproj"), PROJECT.replace("MAIN", main))?;
    let config = folder.join("nuget.config");
    fs::write(&config, NO_PACKAGES)?;
    let flags =
        "build --configuration Release --output bin --disable-build-servers --verbosity quiet";
    let mut dotnet = command()?;
    // The compiler runs too briefly to gain from profiling itself.
    dotnet.env("DOTNET_TieredPGO", "0").args(flags.split(' '));
    run(dotnet.arg("--configfile").arg(config).current_dir(folder))?;
    Ok(folder.join("bin/program.dll"))
}

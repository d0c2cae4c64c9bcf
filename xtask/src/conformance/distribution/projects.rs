//! Small servers on the official SDKs, each laid out as its author would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::expect;
use crate::context::Context;
use crate::toolchains::{self, node_modules, python};

pub struct Project {
    pub folder: PathBuf,
    source: PathBuf,
    command: Vec<PathBuf>,
    /// The edit of the source that adds an optional parameter.
    addition: [&'static str; 2],
}

impl Project {
    pub fn typescript(cx: &Context, folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("src"))?;
        let source = folder.join("src/index.ts");
        fs::copy(cx.root.join("xtask/peers/library.ts"), &source)?;
        let package = json!({"private": true, "type": "module", "scripts": {"build": "tsc"}});
        let options = json!({
            "strict": true, "skipLibCheck": true, "module": "nodenext", "target": "es2022",
            "rootDir": "src", "outDir": "build",
        });
        fs::write(folder.join("package.json"), package.to_string())?;
        fs::write(folder.join("tsconfig.json"), json!({"compilerOptions": options}).to_string())?;
        fs::write(folder.join(".gitignore"), "build\nnode_modules\n")?;
        toolchains::run(Command::new("ln").arg("-s").arg(node_modules()?).current_dir(folder))?;
        toolchains::run(Command::new("npm").args(["run", "build"]).current_dir(folder))?;
        let command = vec!["node".into(), "build/index.js".into()];
        let addition = ["z.string(),", "z.string(), limit: z.number().int().optional(),"];
        Ok(Self { folder: folder.to_owned(), source, command, addition })
    }

    pub fn python(cx: &Context, folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let source = folder.join("server.py");
        fs::copy(cx.root.join("xtask/peers/library.py"), &source)?;
        let command = vec![python("python")?, "server.py".into()];
        let addition = [") -> str", ", limit: int = 10) -> str"];
        Ok(Self { folder: folder.to_owned(), source, command, addition })
    }

    /// Runs `init` and `check`. `mcplumb` gives the start of each command line.
    pub fn init_and_check(&self, mcplumb: impl Fn() -> Command) -> Result<()> {
        let mut init = mcplumb();
        init.args(["init", "--"]).args(&self.command).current_dir(&self.folder);
        expect(&mut init, 0, "Wrote mcp-snapshot.json: 1 tool")?;
        let mut check = mcplumb();
        expect(
            check.args(["check", "--deny-warnings"]).current_dir(&self.folder),
            0,
            "is up to date",
        )
    }

    /// Takes the value `author` out of an enum.
    pub fn narrow_enum(&self) -> Result<()> {
        self.edit([r#""author", "#, ""])
    }

    pub fn add_optional_parameter(&self) -> Result<()> {
        self.edit(self.addition)
    }

    fn edit(&self, [old, new]: [&str; 2]) -> Result<()> {
        let text = fs::read_to_string(&self.source)?;
        ensure!(text.contains(old), "{} does not have `{old}`", self.source.display());
        Ok(fs::write(&self.source, text.replacen(old, new, 1))?)
    }
}

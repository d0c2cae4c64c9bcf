// Makes the npm tarballs of a release: one for each platform's binary, and `mcplumb`, which depends
// on all of them. npm installs only the one that matches the machine.
//
// Usage: node npm/pack.js VERSION ARCHIVES OUT
// ARCHIVES is a folder of the release's mcplumb-TARGET.tar.gz files.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PLATFORMS = [
  { target: "x86_64-unknown-linux-gnu", os: "linux", cpu: "x64" },
  { target: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm64" },
  { target: "x86_64-apple-darwin", os: "darwin", cpu: "x64" },
  { target: "aarch64-apple-darwin", os: "darwin", cpu: "arm64" },
  { target: "x86_64-pc-windows-msvc", os: "win32", cpu: "x64" },
];

const [version, archives, out] = process.argv.slice(2);
if (!version || !archives || !out) {
  throw new Error("usage: node npm/pack.js VERSION ARCHIVES OUT");
}
const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * @param {object} manifest
 * @param {(folder: string) => void} addFiles
 */
const pack = (manifest, addFiles) => {
  const folder = fs.mkdtempSync(join(tmpdir(), "mcplumb-npm-"));
  try {
    addFiles(folder);
    const text = JSON.stringify({ ...manifest, version }, null, 2);
    fs.writeFileSync(join(folder, "package.json"), `${text}\n`);
    execFileSync("npm", ["pack", "--pack-destination", resolve(out)], {
      cwd: folder,
    });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
};

// The manifest in the repository is private, so that it cannot be published without binaries.
const { private: _, ...launcher } = JSON.parse(
  fs.readFileSync(join(root, "npm/package.json"), "utf8"),
);
launcher.optionalDependencies = {};
fs.mkdirSync(out, { recursive: true });

for (const { target, os, cpu } of PLATFORMS) {
  const archive = join(archives, `mcplumb-${target}.tar.gz`);
  if (!fs.existsSync(archive)) {
    continue;
  }
  const name = `mcplumb-${os}-${cpu}`;
  const manifest = {
    name,
    description: `The mcplumb binary for ${target}`,
    license: launcher.license,
    os: [os],
    cpu: [cpu],
    libc: os === "linux" ? ["glibc"] : undefined,
    preferUnplugged: true,
  };
  pack(manifest, (folder) =>
    execFileSync("tar", ["-xzf", archive, "-C", folder]),
  );
  launcher.optionalDependencies[name] = version;
}
if (Object.keys(launcher.optionalDependencies).length === 0) {
  throw new Error(`${archives} has no mcplumb-TARGET.tar.gz`);
}

pack(launcher, (folder) => {
  fs.cpSync(join(root, "npm/bin"), join(folder, "bin"), { recursive: true });
  for (const name of ["LICENSE", "README.md"]) {
    fs.copyFileSync(join(root, name), join(folder, name));
  }
});

//! Pins what users see. `TRYCMD=overwrite cargo test --test transcripts` takes the new output.

#[test]
fn transcripts() {
    trycmd::TestCases::new()
        .env("NO_COLOR", "1")
        .env("GITHUB_STEP_SUMMARY", "")
        .case("tests/transcripts/*.md");
}

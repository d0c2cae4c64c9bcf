//! Harmless text in the format of a leak: versions, file names, references and rows of numbers.
//!
//! These are not reported. They are still masked, because showing one by mistake costs more than
//! hiding it.

use crate::text::{head, is_among, labels, names_a_thing, runs, tail};
use crate::{Leak, email, phones, places};

pub(crate) fn is_lookalike(text: &str, leak: &Leak) -> bool {
    let (before, found) = (&text[..leak.range.start], &text[leak.range.clone()]);
    match leak.what {
        places::ADDRESS => is_product_version(before, found, &text[leak.range.end..]),
        email::WHAT => is_file_name(before, found),
        phones::WHAT => is_reference(before, found) || is_row_of_numbers(before, found),
        _ => false,
    }
}

/// As in `Acme Studio 10.2.14.1`, but not `Primary 10.2.14.1` or `web-01 10.2.14.1`.
fn is_product_version(before: &str, address: &str, after: &str) -> bool {
    /// What machines are called, and the words that lead up to an address.
    const NO_PRODUCTS: &str = "primary secondary standby master slave leader follower worker \
        backup staging stage production prod dev test qa bastion jump jumpbox printer camera nas vm \
        box machine instance device laptop desktop workstation switch firewall balancer lb cluster \
        pod peer client endpoint target source destination origin upstream backend frontend api web \
        app cache queue broker mail smtp ldap ntp storage office lab lan internal private local \
        remote mirror shard redis postgres mongo mongodb mysql kafka rabbitmq memcached \
        elasticsearch vault consul jenkins grafana ping ssh connect use try allow deny block \
        blocked to from for is and or";
    const PRODUCTS: &str = "mariadb tomcat jetty npm pnpm dotnet gcc derby debian cuda cudnn \
        tensorrt gradle";
    let near = tail(before, 40);
    let Some(near) = near.strip_suffix([' ', '/']).filter(|it| !it.ends_with('/')) else {
        return false;
    };
    let name = near.rsplit([' ', '(', '<', '"', '\n']).next().unwrap_or(near);
    let is_product = name.chars().all(|c| c.is_alphabetic() || matches!(c, '.' | '+' | '#'))
        && !name.ends_with('.')
        && (name.contains(char::is_uppercase)
            || name.starts_with("lib")
            || is_among(name, PRODUCTS));
    let next = head(after, 16).split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    // "SQL Server" is a product, and "Build server" is a machine.
    let is_titled = |word: &str| {
        matches!(word, "Server" | "Agent" | "Database" | "Client")
            && labels(before).nth(1).is_some_and(|it| is_among(it, "sql windows arcgis tableau"))
    };
    let is_host = |word: &str| is_among(word, places::NETWORK_WORDS) && !is_titled(word);
    address.starts_with("10.")
        && !address.contains('-')
        && !places::has_port(after)
        && is_product
        && !is_among(name, NO_PRODUCTS)
        && !labels(before).take(2).chain(next.filter(|it| !is_among(it, "on at"))).any(is_host)
}

/// As in `minutes@2026-03.docx`, `notes@home.md` or `assets/icon@2x.ai`.
fn is_file_name(before: &str, address: &str) -> bool {
    const EXTENSIONS: &str = "doc docx xls xlsx ppt pptx odt ods rtf epub tex mdx rst ipynb htm \
        mp wav flac ogg aac mov avi mkv webm bmp tif tiff heic psd eps svgz icns sketch fig ttf otf \
        woff tar bz xz zst rar dmg iso img exe msi dll deb rpm apk whl wasm bin bak tmp old orig \
        sql db sqlite parquet tsv jsonl ndjson ini cfg conf env pem crt key eml ics vcf java kt cpp \
        hpp cs php swift vue bat diff dump har map mount target md";
    /// These are also the domains of countries.
    const AMBIGUOUS: &str = "py sh rs pl ps ai so cc pm tf";
    const FILE_WORDS: &str = "file open edit script run download attachment saved";
    let Some((name, extension)) = address.rsplit_once('@').and_then(|it| it.1.rsplit_once('.'))
    else {
        return false;
    };
    let label = labels(before).next().unwrap_or_default();
    if is_among(label, "mail email mailto contact") {
        return false;
    }
    let is_suffix =
        name.trim_start_matches('v').trim_end_matches('x').starts_with(char::is_numeric)
            || is_among(name, "latest main master head draft final");
    let is_python = extension == "py" && !name.contains('.');
    is_among(extension, EXTENSIONS)
        || is_python
        || is_among(extension, AMBIGUOUS)
            && (is_suffix || before.ends_with(['/', '\\']) || is_among(label, FILE_WORDS))
}

/// As in `Booking ref 0207 946 0123`.
fn is_reference(before: &str, number: &str) -> bool {
    const REFERENCES: &str = "booking confirmation reservation policy claim contract quote account \
        acct customer member membership voucher permit licence license registration application \
        docket record document doc form request incident payment transfer delivery consignment \
        catalog catalogue product article asset meeting rma awb code";
    let is_numbering = |word: &&str| is_among(word, "no nr number id");
    let mut words = labels(before).skip_while(is_numbering);
    let label = words.next().unwrap_or_default();
    // "Customer 020 7946 0123" gives a way to reach someone, and "Customer no." does not.
    let is_person = is_among(label, "customer member delivery")
        && !labels(before).next().is_some_and(|word| is_numbering(&word));
    // No area code in North America starts with 1.
    let has_no_area_code = number.starts_with('1') && number.find(['-', '.']) == Some(3);
    let is_numbered = before.ends_with('#') || tail(before, 8).ends_with("ID ");
    let is_named = names_a_thing(before) || (is_among(label, REFERENCES) && !is_person);
    !number.starts_with('+')
        && !is_among(label, phones::LABELS)
        && (is_named || is_numbered || has_no_area_code)
}

/// As in `04 08 15 16 23`, `+10 20 30 40 50` or `call 1 2 3 4 5 6 7`.
fn is_row_of_numbers(before: &str, number: &str) -> bool {
    const ROWS: &str = "numbers sizes scores days weeks months hours ports pins rows columns steps \
        pages chapters levels values lottery lotto draw bytes hex sequence series seats slots";
    let groups: Vec<_> = runs(number, |byte| byte.is_ascii_digit()).map(|it| &number[it]).collect();
    if groups.len() < 3 || groups.iter().any(|group| group.len() > 3) {
        return false;
    }
    let values: Vec<i32> = groups.iter().filter_map(|group| group.parse().ok()).collect();
    let label = labels(before).find(|word| !is_among(word, "no nr number me us at on is"));
    let is_phone =
        label.is_some_and(|it| is_among(it, phones::LABELS) && !is_among(it, "call cell"));
    let is_regular = values.windows(3).all(|it| it[1] - it[0] == it[2] - it[1])
        || values.windows(2).all(|pair| pair[1] == pair[0] * 2);
    let is_small = values.iter().all(|it| *it <= 31)
        || (values.is_sorted() && values.iter().all(|it| *it < 60));
    groups.iter().filter(|group| group.len() == 1).count() >= 4
        || !is_phone
            && (is_regular
                || !number.starts_with('+')
                    && (is_small || label.is_some_and(|it| is_among(it, ROWS))))
}

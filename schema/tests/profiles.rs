//! Each profile, checked against the schema of its revision.

use mcplumb_schema::{CodeStatus, MethodKind, Revision, Schema, Side, Source, meta, method};

fn has_path(schema: &Schema, definition: &str, path: &[&str]) -> bool {
    let start = schema.find(definition).map(|definition| &definition.node);
    path.iter().fold(start, |node, key| Some(&schema.object(node?)?.property(key)?.node)).is_some()
}

#[test]
fn a_profile_agrees_with_its_schema() {
    for revision in Revision::ALL {
        let (schema, profile) = (Source::from(revision).load().unwrap(), revision.profile());
        let has = |definition, path: &[&str]| has_path(&schema, definition, path);
        let facts = [
            (profile.has_handshake, schema.method(method::INITIALIZE).is_some()),
            (profile.has_batches, has("JSONRPCBatchRequest", &[])),
            (profile.has_result_type, has("Result", &["resultType"])),
            (profile.has_extensions, has("ServerCapabilities", &["extensions"])),
            (profile.has_typed_envelopes, has("CallToolRequest", &["jsonrpc"])),
            (profile.has_completion_context, has("CompleteRequest", &["params", "context"])),
            (profile.has_structured_content, has("Tool", &["outputSchema"])),
            (profile.meta.log_opt_in.is_some(), has("RequestMetaObject", &[meta::LOG_LEVEL])),
        ];
        for (index, (stated, found)) in facts.into_iter().enumerate() {
            assert_eq!(stated, found, "fact {index} of {revision}");
        }
        for method in schema.methods() {
            let name = &method.name;
            let is_message = method.kind != MethodKind::InputRequest;
            assert_eq!(profile.replacement_for(name).is_none(), is_message, "{name} in {revision}");
            for answer in [false, true] {
                let Some(path) = profile.capability_for(name, |_, _| answer) else { continue };
                let provider = match method.kind {
                    MethodKind::Notification => method.senders[0],
                    _ => method.senders[0].other(),
                };
                let owner = if provider == Side::Client {
                    "ClientCapabilities"
                } else {
                    "ServerCapabilities"
                };
                assert!(has(owner, &Vec::from_iter(path.split('.'))), "{path} in {revision}");
            }
        }
        for (name, filter) in profile.subscriptions() {
            assert!(schema.method(name).is_some() && has("SubscriptionFilter", &[filter]));
        }
    }
}

#[test]
fn a_capability_may_depend_on_a_parameter() {
    let needs = |revision: Revision, mode: &str| {
        let has_param = |name: &str, value: Option<&str>| (name, value) == ("mode", Some(mode));
        revision.profile().capability_for(method::ELICIT, has_param)
    };
    assert_eq!(needs(Revision::V2025_03_26, "url"), None);
    assert_eq!(needs(Revision::V2025_06_18, "url"), Some("elicitation"));
    assert_eq!(needs(Revision::V2025_11_25, "url"), Some("elicitation.url"));
    assert_eq!(needs(Revision::V2025_11_25, "form"), Some("elicitation.form"));
}

#[test]
fn error_codes_change_status_between_revisions() {
    use CodeStatus::{Defined, Discouraged, Forbidden, Free, Retired};
    let retired = Retired { replacement: "use -32602 for a resource that does not exist" };
    let cases = [
        (-32601, Defined, Defined),
        (-32002, Defined, retired),
        (-32022, Free, Defined),
        (-32099, Free, Forbidden),
        (-32019, Free, Discouraged),
        (-32100, Discouraged, Discouraged),
        (-31999, Free, Free),
    ];
    for (code, before, after) in cases {
        let revisions = [Revision::V2025_11_25, Revision::V2026_07_28];
        assert_eq!(revisions.map(|it| it.profile().errors.status(code)), [before, after], "{code}");
    }
}

#[test]
fn any_date_is_a_revision_with_the_profile_before_it() {
    let future = Revision::from_name("2099-01-01").unwrap();
    assert!(Revision::LATEST < future && future < Revision::DRAFT && !future.is_built_in());
    assert!(std::ptr::eq(future.profile(), Revision::LATEST.profile()));
    assert!(Revision::date("2025-04-01").profile().has_batches);
    assert!(Revision::date("2020-01-01").profile().has_handshake);
    for name in ["2099-1-01", "2099-01-011", "2099/01/01", "Draft", "draft     ", ""] {
        assert_eq!(Revision::from_name(name), None, "{name}");
    }
}

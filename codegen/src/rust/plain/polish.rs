//! Makes typify's output read as the strict types do: the same names, order and comments, and no
//! full paths.

use std::collections::{BTreeMap, HashMap};

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Ident, LitStr, parse_quote};

use super::super::comment::comment;
use super::super::declare::{field_name, variant_name};
use super::{synonym, variants};
use crate::lower::{Doc, Item, Kind, Model, Struct, Type, Union};

pub(super) fn polish(model: &Model, mut file: syn::File) -> String {
    let items: HashMap<_, _> = model.items().map(|item| (item.name.clone(), item)).collect();
    // The text of each type, with its impls.
    let mut sections: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut renamed = HashMap::new();
    for mut code in std::mem::take(&mut file.items) {
        let name = match &mut code {
            syn::Item::Struct(it) => {
                let item = items.get(&it.ident.to_string()).copied();
                let mut has_default = false;
                if let Some(Item { kind: Kind::Struct(object), .. }) = item {
                    has_default = fields(model, object, &mut it.fields);
                }
                let derives = if has_default { "Debug Clone Default" } else { "Debug Clone" };
                head(model, item, derives, &mut it.attrs);
                it.ident.to_string()
            }
            syn::Item::Enum(it) => {
                let (name, item) =
                    (it.ident.to_string(), items.get(&it.ident.to_string()).copied());
                let derives = match item.map(|item| &item.kind) {
                    Some(Kind::Union(union)) => {
                        renamed.insert(name.clone(), members(model, union, it));
                        "Debug Clone"
                    }
                    Some(_) => "Debug Clone Copy Eq Hash",
                    None => {
                        it.variants[0].attrs.push(parse_quote!(#[default]));
                        "Debug Clone Copy Default"
                    }
                };
                head(model, item, derives, &mut it.attrs);
                name
            }
            syn::Item::Impl(it) => {
                let syn::Type::Path(owner) = &*it.self_ty else { continue };
                let Some(name) = owner.path.get_ident().map(Ident::to_string) else { continue };
                // Structs derive all that they need, and constants need nothing.
                if items.get(&name).is_none_or(|item| matches!(item.kind, Kind::Struct(_))) {
                    continue;
                }
                name
            }
            // The module of errors comes last.
            _ => "~".to_owned(),
        };
        Paths(renamed.get(&name)).visit_item_mut(&mut code);
        file.items = vec![code];
        sections.entry(name).or_default().push(prettyplease::unparse(&file));
    }
    for item in model.items() {
        let Some(target) = synonym(model, item) else { continue };
        let (doc, target) = (comment(model, &item.doc, ""), spell(model, target));
        let alias = format!("{doc}pub type {} = {target};\n", item.name);
        sections.insert(item.name.clone(), vec![alias]);
    }
    sections.into_values().flatten().collect::<Vec<_>>().join("\n")
}

/// Replaces the comment and the derives.
fn head(model: &Model, item: Option<&Item>, derives: &str, attributes: &mut Vec<Attribute>) {
    attributes.retain(|it| it.path().is_ident("serde"));
    let derives = derives.split(' ').chain(["PartialEq", "Serialize", "Deserialize", "JsonSchema"]);
    let derives = derives.map(identifier);
    attributes.insert(0, parse_quote!(#[derive(#(#derives),*)]));
    if let Some(item) = item {
        document(model, &item.doc, attributes);
    }
}

fn document(model: &Model, doc: &Doc, attributes: &mut Vec<Attribute>) {
    let text = comment(model, doc, "");
    let lines = text.lines().filter_map(|line| line.strip_prefix("///"));
    attributes.extend(doc.deprecated.then(|| parse_quote!(#[deprecated])));
    attributes.splice(..0, lines.map(|line| parse_quote!(#[doc = #line])));
}

/// Names, documents and orders the fields. Returns whether all of them have a default.
fn fields(model: &Model, object: &Struct, fields: &mut syn::Fields) -> bool {
    let syn::Fields::Named(fields) = fields else { return false };
    let mut ordered = BTreeMap::new();
    for mut code in std::mem::take(&mut fields.named) {
        let options = SerdeOptions::of(&code.attrs);
        let key = options.rename.or(code.ident.as_ref().map(Ident::to_string)).unwrap_or_default();
        let position = object.fields.iter().position(|it| it.key == key && !options.flatten);
        let mut name = object.extra_name.clone();
        if let Some(field) = position.map(|position| &object.fields[position]) {
            name = field_name(&field.name);
            let mut options: Vec<syn::Meta> = Vec::new();
            options.extend((name != key).then(|| parse_quote!(rename = #key)));
            if !field.required {
                options.push(parse_quote!(default));
                options.push(parse_quote!(skip_serializing_if = "Option::is_none"));
            }
            code.attrs.clear();
            code.attrs.extend((!options.is_empty()).then(|| parse_quote!(#[serde(#(#options),*)])));
            document(model, &field.doc, &mut code.attrs);
        }
        code.ident = Some(identifier(&name));
        ordered.insert(position.unwrap_or(usize::MAX), code);
    }
    fields.named.extend(ordered.into_values());
    let is_constant = |ty| matches!(model.resolve(ty), Type::Constant(it) if it.is_string());
    object.fields.iter().all(|field| !field.required || is_constant(&field.ty))
}

#[derive(Default)]
struct SerdeOptions {
    rename: Option<String>,
    flatten: bool,
}

impl SerdeOptions {
    fn of(attributes: &[Attribute]) -> Self {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("serde")) {
            let parsed = attribute.parse_nested_meta(|option| {
                options.flatten |= option.path.is_ident("flatten");
                if let Ok(value) = option.value() {
                    let text = value.parse::<LitStr>()?.value();
                    options.rename =
                        option.path.is_ident("rename").then_some(text).or(options.rename.take());
                }
                Ok(())
            });
            parsed.expect("typify writes valid attributes");
        }
        options
    }
}

/// Names and documents the variants. Returns the new name for each of typify's.
fn members(model: &Model, union: &Union, code: &mut syn::ItemEnum) -> HashMap<Ident, Ident> {
    let pairs = code.variants.iter_mut().zip(variants(model, union)).map(|(code, variant)| {
        code.attrs.clear();
        document(model, &variant.doc, &mut code.attrs);
        let name = identifier(&variant_name(&variant.name));
        (std::mem::replace(&mut code.ident, name.clone()), name)
    });
    pairs.collect()
}

/// Shortens the paths of imported types, and follows the renaming of a union's variants.
struct Paths<'a>(Option<&'a HashMap<Ident, Ident>>);

impl VisitMut for Paths<'_> {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        const IMPORTED: [&str; 6] = ["Box", "From", "Option", "String", "Value", "Vec"];
        visit_mut::visit_path_mut(self, path);
        let is_variant = path.segments.len() == 2 && path.segments[0].ident == "Self";
        let Some(last) = path.segments.last_mut() else { return };
        if is_variant && let Some(name) = self.0.and_then(|names| names.get(&last.ident)) {
            last.ident = name.clone();
        } else if path.leading_colon.is_some() && IMPORTED.iter().any(|name| last.ident == name) {
            *path = last.clone().into();
        } else if path.segments[0].ident == "serde_json" {
            path.leading_colon = None;
        }
    }
}

/// The target of an alias, as typify spells it in the fields that use the alias.
fn spell(model: &Model, ty: &Type) -> String {
    match ty {
        Type::Any | Type::Never => "Value".to_owned(),
        Type::Null => "()".to_owned(),
        Type::Boolean => "bool".to_owned(),
        Type::String => "String".to_owned(),
        Type::Number(it) => if it.integer { "i64" } else { "f64" }.to_owned(),
        Type::Constant(it) if it.is_number() => if it.is_i64() { "i64" } else { "f64" }.to_owned(),
        Type::Constant(it) => if it.is_string() { "String" } else { "bool" }.to_owned(),
        Type::Array { items, .. } => format!("Vec<{}>", spell(model, items)),
        Type::Map(values) => match model.unchecked(values) {
            Type::Any => "serde_json::Map<String, Value>".to_owned(),
            _ => format!("BTreeMap<String, {}>", spell(model, values)),
        },
        Type::Nullable(inner) => format!("Option<{}>", spell(model, inner)),
        Type::Checked(inner, _) => spell(model, inner),
        Type::Named(id) => model.item(*id).name.clone(),
    }
}

fn identifier(name: &str) -> Ident {
    syn::parse_str(name).expect("the lowering makes identifiers")
}

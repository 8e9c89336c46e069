//! What the lint knows of each variable and field.

use tree_sitter::Node;

use super::Flow;
use crate::lint::simplify::is_vector_type;
use crate::lint::syntax::children;
use crate::tokens::quoted_name;

/// The key for all of a table's entries that are not named in the source.
pub(super) const ITEM: &str = "[]";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Unknown,
    Vector,
    /// A number, a string or a boolean.
    Scalar,
    /// Made by the constructor or the definition at this offset.
    Table(usize),
    Function(usize),
}

impl Kind {
    /// What a value is if it may be either.
    pub(super) fn or(self, other: Self) -> Self {
        if other == Self::Vector || self == Self::Unknown { other } else { self }
    }
}

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place<'a> {
    /// By the offset of its declaration.
    Local(usize),
    Global(&'a str),
    Field(usize, &'a str),
    /// The fields of this name, for an owner that is unknown, such as `self`.
    AnyField(&'a str),
    Argument(usize, usize),
    Result(usize),
}

impl<'a> Flow<'a> {
    pub(super) fn kind_at(&self, place: Place<'a>) -> Kind {
        self.kinds.get(&place).copied().unwrap_or_default()
    }

    pub(super) fn widen(&mut self, place: Place<'a>, kind: Kind) {
        self.kinds.insert(place, self.kind_at(place).or(kind));
    }

    fn declaration(&self, name: Node<'a>) -> Option<Node<'a>> {
        let name = self.source.text_of(name);
        self.scope.iter().rfind(|(known, _)| *known == name).map(|(_, node)| *node)
    }

    pub(super) fn variable(&self, name: Node<'a>) -> Place<'a> {
        let local = self.declaration(name).map(|node| Place::Local(node.start_byte()));
        local.unwrap_or(Place::Global(self.source.text_of(name)))
    }

    /// What else must be done when a new vector takes the place of this one.
    pub(super) fn advice(&self, vector: Node<'a>) -> Option<&'static str> {
        const STORE: &str = "store the new one where the old one came from";
        if vector.kind() == "function_call" {
            return Some(STORE);
        }
        let mut around = std::iter::successors(self.declaration(vector), Node::parent).take(4);
        around.find_map(|node| match node.kind() {
            "parameter" => Some(Some("return the new one if the caller needs it")),
            "for_generic_clause" => Some(Some(STORE)),
            "variable_declaration" => {
                Some(self.source.text_of(node).starts_with("const").then_some("declare it `local`"))
            }
            _ => None,
        })?
    }

    pub(super) fn declare(&mut self, name: Node<'a>, kind: Kind) {
        self.scope.push((self.source.text_of(name), name));
        self.store(name, Kind::Unknown, kind);
    }

    /// Declares a list such as `a: number, b`, in which a type follows a colon.
    pub(super) fn declare_all(&mut self, list: Option<Node<'a>>, kinds: &[Kind]) {
        let mut kinds = kinds.iter().copied();
        for part in list.into_iter().flat_map(children) {
            let is_type = part.prev_sibling().is_some_and(|before| before.kind() == ":");
            match self.scope.last() {
                Some(&(_, name)) if is_type => {
                    self.widen(self.variable(name), self.annotated(part))
                }
                _ => self.declare(part, kinds.next().unwrap_or_default()),
            }
        }
    }

    pub(super) fn annotated(&self, annotation: Node<'a>) -> Kind {
        if is_vector_type(self.source.text_of(annotation)) { Kind::Vector } else { Kind::Unknown }
    }

    /// Records an assignment. Nil, or a value of unknown kind, says nothing new.
    pub(super) fn store(&mut self, target: Node<'a>, owner: Kind, kind: Kind) {
        match target.kind() {
            _ if kind == Kind::Unknown => {}
            "identifier" => _ = self.kinds.insert(self.variable(target), kind),
            _ => self.store_field(owner, self.key(target), kind),
        }
    }

    pub(super) fn store_field(&mut self, owner: Kind, key: &'a str, kind: Kind) {
        if let Kind::Table(table) = owner {
            self.widen(Place::Field(table, key), kind);
        }
        if key != ITEM {
            self.widen(Place::AnyField(key), kind);
        }
    }

    pub(super) fn field(&self, owner: Kind, key: &'a str) -> Kind {
        let own = match owner {
            Kind::Vector | Kind::Scalar => return Kind::Scalar,
            Kind::Table(table) => self.kind_at(Place::Field(table, key)),
            _ => Kind::Unknown,
        };
        match own {
            Kind::Unknown if self.vector_fields.contains(&key) => Kind::Vector,
            Kind::Unknown => self.kind_at(Place::AnyField(key)),
            own => own,
        }
    }

    /// Visits the parts of `a.b`, `a:b` or `a[b]`, and gives the kind of `a`.
    pub(super) fn owner(&mut self, index: Node<'a>) -> Kind {
        if index.kind() == "bracket_index_expression" {
            self.visit_field(index, "field");
        }
        self.visit_field(index, "table")
    }

    pub(super) fn key(&self, index: Node<'a>) -> &'a str {
        match children(index).last() {
            Some(key) if index.kind() != "bracket_index_expression" => self.source.text_of(*key),
            Some(key) if key.kind() == "string" => self.unquoted(*key),
            _ => ITEM,
        }
    }

    /// The name that a string holds, or [`ITEM`].
    pub(super) fn unquoted(&self, string: Node<'a>) -> &'a str {
        quoted_name(self.source.text_of(string)).unwrap_or(ITEM)
    }

    /// The name of the function that a call calls, unless a local hides it.
    pub(super) fn global_called(&self, call: Node<'a>) -> Option<&'a str> {
        let callee = call.child_by_field_name("name").filter(|_| call.kind() == "function_call")?;
        self.declaration(callee).is_none().then(|| self.source.text_of(callee))
    }
}

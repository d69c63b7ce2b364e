//! This module reads what one file says that wiring can rest on. The result depends on that file alone.

mod builder;
mod code;
mod expression;
mod facts;
mod filters;
mod parameters;
mod razor;
mod settings;
mod type_name;
mod walk;

pub(super) use code::Attribute;
pub(super) use expression::{Arguments, Call, Expr, Expression, Form, UNKNOWN};
pub(super) use facts::{Facts, Using};
pub(super) use filters::{WEB_APPLICATION, may_be_route_builder};
pub(super) use parameters::{Parameter, ParameterSource};
pub(super) use razor::{RazorFile, is_razor_file};
pub(super) use settings::{SettingsFile, is_settings_file};
pub(super) use type_name::{TypeName, write_type};

//! `markersift._core`: converts between Python's values and the library's. `_core.pyi` gives its types.

mod convert;
mod data;
mod error;
mod external;
mod forest;
mod model;
mod plan;
mod results;
mod watch;

#[pyo3::pymodule]
mod _core {
    use std::ffi::OsString;

    use markersift_core::settings::{
        label_options, pipeline_options, protocol_options, value_options,
    };
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        data::{Data, lay_out, outcome_kind},
        external::Validation,
        forest::{Forest, grow_forest},
        model::{Model, concordance},
        plan::{Plan, Settings},
        results::{Folder, Results},
    };

    #[pymodule_export]
    const VERSION: &str = markersift_core::VERSION;

    /// Runs the command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| markersift::cli::run(args))
    }

    /// A setting's name, help, default and allowed words, and whether it is a switch.
    type Offer = (&'static str, &'static str, Option<String>, Vec<&'static str>, bool);

    #[pyfunction]
    fn options() -> Vec<Offer> {
        let all =
            [label_options(), value_options(), pipeline_options(), protocol_options()].concat();
        all.into_iter()
            .map(|o| (o.name, o.help, o.default, o.choices, o.value.is_empty()))
            .collect()
    }

    /// Tells repeated names apart.
    #[pyfunction]
    fn unique_names(names: Vec<String>) -> Vec<String> {
        markersift_core::data::unique_names(&names)
    }

    /// What two spellings of one class share.
    #[pyfunction]
    fn level_key(cell: &str) -> String {
        markersift_core::data::level_key(cell)
    }
}

//! What a label's words say of its class.

use super::{is_in, split_words, squeezed};

const CONTROLS: &str = "absent adjacent baseline benign con cont contr control controls ctl ctr ctrl ctrls dmso false hc \
    healthy hv mock naive neg negative no non none normal normals not placebo reference sham unaffected unexposed \
    uninfected untreated vehicle wild wildtype without wt";
/// These outrank the "negative", "non" or "normal" in a disease's name.
const PLAIN_CONTROLS: &str = "benign control controls ctl ctr ctrl ctrls hc healthy";
const CASES: &str = "abnormal adenocarcinoma affected cancer carcinoma case cases crc dead deceased died disease diseased exposed ill \
    infected malignant metastasis metastatic mut mutant patient patients pos positive present sick treated true tumor \
    tumour uncontrolled yes";
/// Short for a control more often than not.
const LIKELY_CONTROLS: &str = "cn co ct h hd he n nat nc nci nl nor norm nt";

/// How far a class's name makes it the positive one of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It is called a control in so many words.
    PlainControl,
    /// It is what the other is measured against.
    Control,
    /// It may well be.
    LikelyControl,
    /// Its name does not say.
    Unknown,
    /// It is what a test would look for.
    Case,
}

/// What `label` says.
pub fn claim(label: &str) -> Claim {
    let (words, label) = (split_words(label), label.trim());
    let has = |list: &str| words.iter().any(|word| is_in(word, list));
    let is_negated =
        words.first().is_some_and(|word| word.starts_with("non") && !has(CASES) || word == "non");
    // "normal control" has two such words, "adjacent to tumour" one of each, and "HER2-negative cancer" too.
    if is_in(&squeezed(label), "nonsurvivor nonsurvivors poorcontrol") {
        Claim::Case
    } else if has(PLAIN_CONTROLS) && !is_negated || is_in(label, "normal normals") {
        Claim::PlainControl
    } else if has(CONTROLS) || is_negated || label.ends_with(['-', '−']) {
        Claim::Control
    } else if has(CASES) || label.ends_with('+') {
        Claim::Case
    } else if is_in(&squeezed(label), LIKELY_CONTROLS) {
        Claim::LikelyControl
    } else {
        Claim::Unknown
    }
}

/// Whether a label stands for "not known".
pub fn is_placeholder(label: &str) -> bool {
    const WORDS: &str = "unknown unk notknown notavailable unavailable notapplicable notreported notevaluable notevaluated notassessed \
        notdetermined notdone notspecified unspecified notcollected notprovided notrecorded nodata missing na tbd \
        pending discrepancy unassigned unlabelled unlabeled undefined";
    let label = label.trim();
    // A class may well be coded -1.
    let is_code =
        label.parse::<f32>().is_ok_and(|code| code < -1.0 && super::MISSING_CODES.contains(&code));
    // The ion of sodium is no placeholder.
    is_code
        || [".", "--", "'--", "---"].contains(&label)
        || !label.ends_with('+') && is_in(&squeezed(label), WORDS)
}

/// Whether a label stands for a pool or a blank that only checks the instrument.
pub fn is_quality_control(label: &str) -> bool {
    const SIGNS: &str = "qc qcs pqc sqc iqc pool pooled pools blank blanks ntc ltr nist srm quality qcpool pooledqc poolqc";
    const BESIDE: &str = "control controls sample samples injection plasma serum urine solvent extraction process study";
    let words = split_words(&label.replace(|c: char| c.is_ascii_digit(), " "));
    words.iter().any(|word| is_in(word, SIGNS))
        && words.iter().all(|word| is_in(word, SIGNS) || is_in(word, BESIDE))
}

//! What a column's name says that it holds, if that is no measurement of the assay.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{is_in, split_words, squeezed};

/// What a column holds, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// Whose sample it is.
    Subject,
    /// Another id.
    Id,
    /// Where, when or on what the sample was measured.
    Batch,
    /// A follow-up time, or what happened within it.
    FollowUp,
    /// A sample's total, or another measure of how well it was sequenced.
    Depth,
    /// A clinical measure, such as age.
    Clinical,
    /// A kind of sample, such as its tissue.
    Category,
}

/// What one word of a name stands for.
#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Person,
    Number,
    Sample,
    Place,
    Time,
    Endpoint,
    Filler,
    Clinical,
    Category,
}

const SENSES: [(Sense, &str); 9] = [
    (
        Sense::Person,
        "animal child dog donor family fid fish iid indiv individual infant mouse mrn participant pat patient patients \
        person pid pig proband pt rat subj subject subjects subjid twin usubjid volunteer",
    ),
    (
        Sense::Number,
        "barcode code eid id identifier ids idx index key mat name no nr num number seqn serial uid uuid",
    ),
    (
        Sense::Sample,
        "accession aliquot biobank case cell chart host record row sample samples specimen study submitter tube",
    ),
    (
        Sense::Place,
        "acquisition array batch beadchip box center centre chip clinic cohort country flowcell hospital injection \
        institution instrument lab laboratory lane lot machine operator order plate platform plex pool position rack rep \
        replicate run scanner sentrix seq sequencing site slide technician timepoint tmt tray visit well",
    ),
    (Sense::Time, "date day days mo month months mos time times week weeks year years yr yrs"),
    (
        Sense::Endpoint,
        "alive censor censored censoring dead death deceased dfi dfs died dmfs drfs dss efs event events follow followup \
        fu fup fustat futime mortality os pfi pfs progression recurrence relapse rfs surv survival tte ttp ttr vital",
    ),
    (
        Sense::Filler,
        "collection contact draw e free from in last of overall scan since specific status t to until up",
    ),
    (
        Sense::Clinical,
        "age ages bmi dbp ecog ethnicity female gender gleason grade height male race sbp sex smoker smoking stage weight",
    ),
    (
        Sense::Category,
        "arm celltype class cluster condition diagnosis disease dose drug dx genotype group histology label location \
        organ phenotype region strain subtype tissue treatment type",
    ),
];

/// Words of that list that are also the names of genes or molecules, or their common aliases.
const ALSO_GENES: &str = "chip dfs dss efs eid fu ids key lab lot mat mo mos no nr os pat pfs pid pig pt rack rat rep rfs run ttp ttr tube twin";

/// In capitals these are endpoints. The genes are of flies and bacteria.
const ENDPOINTS: [&str; 6] = ["DFS", "DSS", "OS", "PFS", "RFS", "TTP"];
const CHANGES: &str = "amp amplification amplified codel del deletion fusion gain loss methylated mut mutant mutated mutation";
const DEPTHS: &str = "depth libsize librarysize mappedreads ncount ncountatac ncountrna ncountsct ncounts ncountspatial \
    nfeature nfeatureatac nfeaturerna nfeaturesct nfeaturespatial ngene ngenes ngenesbycounts nreads numi pctcountsmt \
    percentmito percentmt readcount readdepth reads seqdepth sequencingdepth sizefactor totalcounts totalcountsmt \
    totalreads totalumi umicount";
/// Whole names of subjects, whose words alone do not say so.
const SUBJECTS: &str = "bcrpatientbarcode caseid casesubmitterid origident";

static SENSE_OF: LazyLock<HashMap<&str, Sense>> = LazyLock::new(|| {
    SENSES
        .iter()
        .flat_map(|(sense, words)| words.split_ascii_whitespace().map(|word| (word, *sense)))
        .collect()
});

/// The sense of each word of `name`. Two known words may be written as one, such as `patientid`.
fn senses(name: &str) -> Vec<Option<Sense>> {
    let known = |word: &str| SENSE_OF.get(word).copied();
    // Short parts would be found in any gene's name.
    let halves = |word: &str| {
        let mut cuts = (2..word.len().saturating_sub(1))
            .filter(|&cut| word.len() > 5 && word.is_char_boundary(cut));
        cuts.find_map(|cut| Some(vec![Some(known(&word[..cut])?), Some(known(&word[cut..])?)]))
    };
    let each = |word: &String| {
        known(word)
            .map_or_else(|| halves(word).unwrap_or_else(|| vec![None]), |sense| vec![Some(sense)])
    };
    split_words(name).iter().flat_map(each).collect()
}

/// What the column called `name` holds, unless that is a measurement or cannot be told.
pub fn meaning(name: &str) -> Option<Meaning> {
    use Sense::*;
    let name = unqualified(name);
    // Most features have a digit in their names, and this is asked of every one.
    if name.len() > 60 || name.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let senses = senses(name);
    let has = |sense| senses.contains(&Some(sense));
    let only = |allowed: &[Sense]| {
        senses.iter().all(|sense| sense.is_some_and(|sense| allowed.contains(&sense)))
    };
    let ends_with = |words: &str| split_words(name).last().is_some_and(|last| is_in(last, words));
    let is_time_to =
        has(Time) && split_words(name).iter().any(|word| is_in(word, "to since until"));
    if has(Clinical) {
        Some(Meaning::Clinical)
    } else if has(Person) && only(&[Person, Number, Sample]) || is_in(&squeezed(name), SUBJECTS) {
        Some(Meaning::Subject)
    } else if is_in(&squeezed(name), DEPTHS) {
        Some(Meaning::Depth)
    } else if has(Place) && only(&[Place, Number, Sample, Time, Filler]) {
        Some(Meaning::Batch)
    } else if has(Category) && !has(Endpoint) && !is_time_to {
        Some(Meaning::Category)
    } else if has(Number) && only(&[Number, Sample]) || ends_with("id barcode identifier") {
        Some(Meaning::Id)
    } else if is_time_to
        || has(Endpoint) && has(Time)
        || (has(Endpoint) || has(Time)) && only(&[Endpoint, Time, Filler, Category])
    {
        Some(Meaning::FollowUp)
    } else {
        None
    }
}

/// A name without that of its table, as in `mrna:plate`.
fn unqualified(name: &str) -> &str {
    name.rsplit_once(':')
        .map(|(_, own)| own)
        .filter(|own| own.starts_with(char::is_alphabetic))
        .unwrap_or(name)
}

/// Whether a column says whose sample it is.
pub fn is_subject(name: &str) -> bool {
    meaning(name) == Some(Meaning::Subject)
}

/// Whether a name that has a [`meaning`] could as well be a gene's, so that the values have to decide.
pub fn may_be_gene(name: &str) -> bool {
    let name = unqualified(name);
    split_words(name).len() == 1
        && is_in(&squeezed(name), ALSO_GENES)
        && !ENDPOINTS.contains(&name.trim())
}

/// Whether a column's name lets it be one of the assay's own. A protein's may well have "weight" or "type" in it.
pub fn is_of_assay(name: &str) -> bool {
    match meaning(name) {
        None | Some(Meaning::Category) => true,
        Some(Meaning::Clinical) => split_words(name).len() > 3,
        Some(_) => may_be_gene(name),
    }
}

/// Whether a name speaks of an endpoint among other things, as `cause_of_death` does.
pub fn mentions_an_endpoint(name: &str) -> bool {
    !may_be_gene(name) && senses(name).contains(&Some(Sense::Endpoint))
}

/// Whether a name is that of a prognostic factor: a clinical measure, a gene's symbol, or a change in a gene.
pub fn is_of_marker(name: &str) -> bool {
    let is_symbol = |word: &str| word.len() > 2 && !word.contains(char::is_lowercase);
    let is_change = |word: &String| is_in(word, CHANGES);
    meaning(name) == Some(Meaning::Clinical)
        || name.split(|c: char| !c.is_alphanumeric()).any(is_symbol)
        || split_words(name).iter().any(is_change)
}

/// Whether two names have a word in common, as `bmi` and `bmi_class` do.
pub fn share_a_word(first: &str, second: &str) -> bool {
    let others = split_words(second);
    split_words(first).iter().any(|word| word.len() > 1 && others.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_understood_and_measurements_are_left_alone() {
        for (expected, names) in [
            (
                Some(Meaning::Subject),
                "patient,Subject ID,donor_no,PatientID,patientid,host_subject_id,IID,case_id,mouse",
            ),
            (Some(Meaning::Id), "id,sample_no,SampleID,biobank_code,extract_id,row number"),
            (
                Some(Meaning::Batch),
                "plate,Batch No,run_order,injection order,site,scan_date_batch,Sentrix_ID",
            ),
            (
                Some(Meaning::FollowUp),
                "os_months,OS.time,PFS,follow_up_days,days_to_last_visit_or_call,vital_status,time,disease_free_survival",
            ),
            (Some(Meaning::Depth), "nCount_RNA,n_genes_by_counts,percent.mt,lib.size"),
            (Some(Meaning::Clinical), "age,patient_age,Sex,bmi_z,tumour stage"),
            (Some(Meaning::Category), "cell_type,tissue,patient_group"),
            (
                None,
                "ID1,TP53,prothrombin_time,lipid,acid,CASR,PTEN,NOTCH,heart rate,platelets,body mass index,MAPT,status_of_liver",
            ),
        ] {
            names.split(',').for_each(|name| assert_eq!(meaning(name), expected, "{name}"));
        }
    }
}

//! The names that programs and people give to the parts of a table.

/// Whether a name in a file is the one that the user typed.
pub fn same_name(written: &str, typed: &str) -> bool {
    written.trim().eq_ignore_ascii_case(typed.trim())
}

/// Whether `name` is one of the space-separated `words`, with case and punctuation aside.
fn is_among(name: &str, words: &str) -> bool {
    // This is asked of every name of a table, so it allocates nothing.
    let (mut folded, mut length) = ([0; 24], 0);
    for byte in name.bytes().filter(|byte| !b" _-.:#".contains(byte)) {
        let Some(slot) = folded.get_mut(length) else { return false };
        if byte.is_ascii_digit() && byte != b'0' {
            return false;
        }
        (*slot, length) = (byte.to_ascii_lowercase(), length + 1);
    }
    words.as_bytes().split(|&byte| byte == b' ').any(|word| word == &folded[..length])
}

/// What a reader calls the ids as they were written, repeats included.
pub const REPEATED_IDS: &str = "subject of the sample id";

/// A column of sample ids.
pub fn is_sample_id(name: &str) -> bool {
    is_among(
        name,
        "sample samples sampleid samplename id patient patientid subject subjectid participantid barcode clientidentifier \
         parentsamplename specimen specimenid",
    )
}

/// A column that numbers the rows.
pub fn is_row_number(name: &str) -> bool {
    name.is_empty() || is_among(name, "idx index no nr row rowid rowname rownames unnamed0")
}

/// A column of features' names.
pub fn is_feature_id(name: &str) -> bool {
    is_among(
        name,
        "gene genes geneid genename genesymbol symbol hugosymbol ensembl ensemblgeneid idref probe \
         probeid probeset probesetid feature featureid transcript transcriptid tx targetid otu otuid \
         taxon protein proteinid proteinids metabolite compound biochemical snp rsid mirna mirnaid cpg assay analyte \
         lipid olinkid seqid compositeelementref",
    )
}

/// Columns that describe features and may hold numbers, such as those of featureCounts.
pub fn is_feature_annotation(name: &str) -> bool {
    is_feature_id(name)
        || is_among(name, "description entrez entrezid entrezgene entrezgeneid")
        || is_position(name)
        || is_statistic(name)
        || is_limit(name)
        || is_among(name, FLAGS)
}

/// What an instrument says of each assay, in a row or column like a sample's.
pub fn is_limit(name: &str) -> bool {
    is_among(
        name,
        "lod llod platelod maxlod loq lloq uloq platelql lowestquantifiablelevel missingdatafreq missingfreq \
         normalization normalisation assaywarning",
    )
}

const FLAGS: &str = "reverse decoy contaminant potentialcontaminant onlyidentifiedbysite omit";
const KINDS: &str = "codeclass classname type";

/// Whether a column may flag the features that are no measurements of the samples.
pub fn may_flag(name: &str) -> bool {
    is_among(name, FLAGS) || is_among(name, KINDS)
}

/// Whether its `cell` does: a search's decoys and contaminants, and an assay's own controls. A kind such as "positive" is a
/// control only in a column that `has_targets`, and not an ion mode.
pub fn flags(name: &str, cell: &str, has_targets: bool) -> bool {
    const CONTROLS: &str = "positive negative ligation spikein spuriomer nonbiotin noncleavable hybridizationcontrolelution";
    match is_among(name, FLAGS) {
        true => cell == "+" || super::is_in(cell, "true yes 1") && !same_name(name, "reverse"),
        false => has_targets && super::is_in(&super::squeezed(cell), CONTROLS),
    }
}

/// The kind of a feature that is no control.
pub fn is_target(cell: &str) -> bool {
    is_among(cell.trim_end_matches(|c: char| c.is_ascii_digit()), "endogenous protein")
}

/// What a qPCR instrument reports of each well, beside its cycle.
pub fn is_of_well(name: &str) -> bool {
    let words = "amp baseline cq crt ct melt quantity rep replicate rq sq threshold tm well";
    super::split_words(name)
        .iter()
        .any(|word| super::is_in(word.trim_end_matches(|c: char| c.is_ascii_digit()), words))
}

/// Olink's internal controls, which stand among the assays, and a search's decoys and contaminants.
pub fn is_assay_control(name: &str) -> bool {
    ["CON__", "REV__", "contam_", "Cont_"].iter().any(|mark| name.starts_with(mark))
        || name.contains(' ')
            && is_among(
                name.trim_end_matches(|c: char| c.is_ascii_digit()),
                "qcdeviationfrommedian qcdeviationincctrl qcdeviationdetctrl incctrl detctrl extctrl ampctrl \
             incubationcontrol extensioncontrol amplificationcontrol",
            )
}

/// The column of a long table that says what a row measured.
pub fn is_assay(name: &str) -> bool {
    is_feature_id(name)
        || is_among(name, "target targetname detector detectorname assayname marker variable name")
}

/// The measures that their makers mean to be used where a sample has several, best first.
pub const USUAL_MEASURES: [&str; 9] = [
    "LFQ intensity",
    "MaxLFQ intensity",
    "Reporter intensity corrected",
    "NPX",
    "Cq",
    "Ct",
    "Cт",
    "Crt",
    "value",
];

/// Whether a `word` of a heading tells what was measured, and not of which sample.
pub fn is_measure_word(word: &str) -> bool {
    super::is_in(
        word,
        "abundance area corrected count counts cpm estimate expected fpkm height ibaq intensity lfq maxlfq million \
         normalised normalized peptides per raw razor read reads reporter rpkm rpm scaled spectral tpm unique",
    )
}

/// The columns that DESeq2, edgeR, limma and their kin put beside the values.
pub fn is_statistic(name: &str) -> bool {
    const WORDS: &str = "basemean log2foldchange logfoldchange foldchange log2fc logfc avglog2fc lfc lfcse stat statistic \
        pvalue pval padj padjusted adjpval adjpvalue pvaladj qvalue qval fdr aveexpr logcpm avgcount mincount maxcount stddev \
        cv samplesabovethreshold";
    name.len() < 30 && super::is_in(&super::squeezed(name), WORDS)
}

/// A column of places in the genome.
pub fn is_position(name: &str) -> bool {
    is_among(
        name,
        "chr chrom chromosome start end stop pos position strand length genelength effectivelength width",
    )
}

/// A spreadsheet's last row or column of sums.
pub fn is_total(name: &str) -> bool {
    is_among(name, "total totals grandtotal sum")
}

/// The rows in which HTSeq and STAR count the reads that belong to no gene.
pub fn is_unassigned_reads(name: &str) -> bool {
    const HTSEQ: [&str; 5] =
        ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
    const STAR: [&str; 4] = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"];
    // Early versions of HTSeq wrote no underscores first.
    HTSEQ.contains(&name.trim_start_matches("__")) || STAR.contains(&name)
}

/// How well a column's name promises a second name for each feature. Lower is better.
pub fn description_rank(name: &str) -> usize {
    let (name, words) =
        (name.to_lowercase(), ["symbol", "gene name", "name", "desc", "title", "target"]);
    words.iter().position(|word| name.contains(word)).unwrap_or(words.len())
}

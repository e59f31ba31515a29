//! Formats that are known and not read, each with a way to convert it.

const SOFT: &str =
    "a GEO SOFT file; download the series matrix instead, or write Table() of R's GEOquery as CSV";
const OF_R: &str = "an R data file; in R, save the table with write.csv";

/// By their first bytes.
const STARTS: [(&[u8], &str); 19] = [
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook; save it as a plain .xlsx"),
    (b"\x1f\x8b", "packed twice; unpack it first"),
    (b"PK\x03\x04", "packed twice; unpack it first"),
    (b"BZh91AY", "packed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "packed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"),
    (b"\x89HDF", "an HDF5 file; export the table as CSV, or open it in Python"),
    (b"PAR1\x15", "a Parquet file; export the table as CSV, or open it in Python"),
    (b"MATLAB 5.0", "a MATLAB file; save the table with writetable"),
    (b"MATLAB 7.3", "a MATLAB file; save the table with writetable"),
    (b"X\n\0\0\0", OF_R),
    (b"RDX2\n", OF_R),
    (b"RDX3\n", OF_R),
    (b"^DATABASE", SOFT),
    (b"^DATASET", SOFT),
    (b"^SERIES", SOFT),
    (b"^PLATFORM", SOFT),
    (
        b"#METABOLOMICS WORKBENCH",
        "an mwTab file; download the study's data matrix from Metabolomics Workbench instead",
    ),
    (
        b"%%MatrixMarket",
        "a Matrix Market file, which has no names; read it in Python with scipy.io.mmread, and pass that",
    ),
];

/// So many bytes tell a format.
pub(super) const LONGEST: u64 = 32;

/// What a file that starts with `magic` is, and what to do.
pub(super) fn by_start(magic: &[u8]) -> Option<&'static str> {
    STARTS.iter().find(|(start, _)| magic.starts_with(start)).map(|(_, advice)| *advice)
}

/// The same by the first lines of text.
pub(super) fn by_head(head: &[&[u8]]) -> Option<&'static str> {
    match head {
        [names, _, count, ..]
            if names.starts_with(b"Description\tAccession")
                && count.trim_ascii().iter().all(u8::is_ascii_digit) =>
        {
            Some("a GenePattern RES file; convert it to GCT with GenePattern's PreprocessDataset")
        }
        _ => None,
    }
}

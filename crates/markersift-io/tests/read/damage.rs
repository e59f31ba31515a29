//! Damaged and oversized files give an error: never a panic, and never a shorter table.

use std::io::{self, Read};

use markersift_io::limits::{MAX_SIDE, MAX_WORKBOOK_BYTES};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::formats::{GCT_2, GCT_3, GEO, TRANSPOSED, dense_arff, sparse_arff};
use crate::*;

#[test]
fn a_cut_or_corrupt_archive_or_workbook_is_refused_or_still_whole() {
    for bytes in [gzip(TABLE), gzip(GEO), workbook(&[("Data", TABLE)])] {
        for place in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[place] ^= 0x10;
            for damaged in [&bytes[..place], &flipped] {
                if let Ok(input) = read(damaged, &labelled()) {
                    assert_is_table(Ok(input));
                }
            }
        }
    }
}

#[test]
fn text_that_is_cut_short_is_refused() {
    let cut =
        |text: &'static str, before: &str| read(&text[..text.find(before).unwrap()], &labelled());
    assert_refused(cut(TABLE, "00,3e"), &["line 4", "cut short"]);
    assert_refused(cut(TABLE, "s1"), &["no rows"]);
    assert_refused(cut(GCT_3, "β"), &["promises 2 features", "cut short"]);
    assert_refused(cut(GEO, "\"β"), &["cut short"]);
    assert_refused(read(sparse_arff().trim_end_matches("}\n"), &labelled()), &["cut short"]);
    assert_refused(read("", &labelled()), &["no table"]);
}

#[test]
fn a_stray_quote_or_cell_never_swallows_rows() {
    let table = |notes: [&str; 3]| {
        format!(
            "sample,class,a,note\ns1,x,1,{}\ns2,y,2,{}\ns3,x,3,{}\n",
            notes[0], notes[1], notes[2]
        )
    };
    assert_refused(read(table(["\"5", "b", "c"]), &labelled()), &["line 2", "quote"]);
    assert_refused(read(table(["\"5", "6\"", "c"]), &labelled()), &["line 2", "quote"]);
    assert_refused(read(table(["a", "b", "c,d"]), &labelled()), &["line 4", "5 cells"]);
    let two_lines = read(table(["\"a,\nb \"\"c\"\"\"", "5\" tall", "c"]), &labelled()).unwrap();
    assert_eq!(two_lines.table.values.values(), [1.0, 2.0, 3.0]);
}

#[test]
fn an_endless_or_oversized_file_meets_a_limit() {
    let endless = |byte| read_from(TABLE.as_bytes().chain(io::repeat(byte)), "table", &labelled());
    assert_refused(endless(b'7'), &["line 5", "limit of 128 MB"]);
    assert_refused(endless(b'\n'), &["limit of 10000000 lines"]);
    assert_refused(
        read(TABLE.to_owned() + &",".repeat(MAX_SIDE), &labelled()),
        &["line 5", "limit"],
    );

    let mut bytes = workbook(&[("Data", TABLE)]);
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(MAX_WORKBOOK_BYTES as u32).to_le_bytes());
    assert_refused(read(bytes, &labelled()), &["unpacks to more than the limit"]);
}

/// A valid file with some bytes cut out or put in.
fn mangled() -> impl Strategy<Value = String> {
    let texts = [
        TABLE,
        TRANSPOSED,
        GCT_2,
        GCT_3,
        GEO,
        &dense_arff(),
        &sparse_arff(),
        blocks::BESIDE_COMPOUNDS,
        blocks::ABOVE_ASSAYS,
        blocks::ADAT,
        long::LONG,
        measures::BY_PREFIX,
        measures::BY_SECOND_HEADING,
        "id,class\ns1,ill\ns2,well\n",
        "3 2 1\n# a b\n0 1 0\n",
    ];
    let edit = (
        any::<Index>(),
        0..12_usize,
        "([,;\t\n\r \"'#{}%:.09aé-]|class|sample|s1|NA|\n\n|,,){0,3}",
    );
    (prop::sample::select(texts.map(String::from).to_vec()), prop::collection::vec(edit, 0..5))
        .prop_map(|(text, edits)| {
            let mut letters: Vec<char> = text.chars().collect();
            for (start, length, insert) in edits {
                let start = start.index(letters.len() + 1);
                letters
                    .splice(start..letters.len().min(start + length * length / 8), insert.chars());
            }
            letters.into_iter().collect()
        })
}

proptest! {
    // The variables PROPTEST_CASES and PROPTEST_RNG_SEED turn this into a long fuzzing run.
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_mangled_file_gives_an_error_or_a_sound_table(table in mangled(), sheet in mangled(), way in 0..64_u8) {
        let mut options = if way % 2 == 0 { labelled() } else { ReadOptions::default() };
        match way / 16 {
            0 => options.expected_features = vec!["TP53".into(), "A".into()],
            1 if way % 4 < 2 => options.measure = Some("raw".into()),
            1 => options.id = Some("Assay".into()),
            _ => {}
        }
        let input = match way % 16 / 2 {
            0 => read(workbook(&[("Data", &table), ("More", &sheet)]), &options),
            1 | 2 => read_with_sheet(&table, &sheet, &options),
            _ => read(&table, &options),
        };
        if let Ok(Input { table, labels, .. }) = input {
            prop_assert_eq!(table.samples.len(), table.values.n_rows());
            prop_assert_eq!(table.features.len(), table.values.n_columns());
            prop_assert!(labels.is_none_or(|labels| labels.values.len() == table.samples.len()));
            prop_assert!(!table.values.values().iter().any(|value| value.is_infinite()));
        }
    }
}

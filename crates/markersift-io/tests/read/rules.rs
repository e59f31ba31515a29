//! The formats' own rules, and formats that are named and not read.

use super::*;

const GCT: &str = "#1.2\n2 3\nName\tDescription\ts1\ts2\ts3\nTP53\t\"orphan clone\t1.5\t0.1\t1200\n\"β-actin\"\t\"a \"\"b\"\"\"\t-20\t\t3e-7\n";

fn labels(input: Result<Input, Error>) -> Vec<String> {
    input.unwrap().labels.unwrap().values
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn cls_codes_that_programs_name_differently_are_refused() {
    for cls in ["3 2 1\n# well ill\n1 0 1", "3 2 1\n# well ill\n2 1 2"] {
        assert_refused(
            read_with_sheet(GCT, cls, &ReadOptions::default()),
            &["GSEA", "GenePattern"],
        );
    }
}

#[test]
fn gct_has_plain_quotes_sizes_apart_by_spaces_and_a_code_for_the_unknown() {
    let input = read_with_sheet(GCT, "3 2 1\n# ill well\n0 1 0", &ReadOptions::default());
    assert_eq!(
        input.as_ref().unwrap().table.descriptions.as_ref().unwrap(),
        &["\"orphan clone", "a \"b\""]
    );
    assert_is_table(input);
    assert_eq!(
        labels(read("#1.3\n1\t2\t0\t1\nid\ta\tb\nclass\till\t-666\ng\t1\t2\n", &labelled())),
        ["ill", ""]
    );
}

#[test]
fn geo_keeps_both_channels_its_descriptions_and_the_lines_after_an_inch_mark() {
    let geo = "!Series_title\t\"5\"\"\n!Sample_characteristics_ch1\t\"class: pool\"\t\"class: pool\"\n\
        !Sample_characteristics_ch2\t\"class: ill\"\t\"class: well\"\n!Sample_description\t\"L1\"\t\"L2\"\n\
        !series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n1\t0.5\t0.7\n!series_matrix_table_end\n";
    let second = ReadOptions { label: Some("class 2".into()), ..ReadOptions::default() };
    assert_eq!(labels(read(geo, &labelled())), ["pool", "pool"]);
    assert_eq!(
        labels(read_with_sheet("gene,L2,L1\ng,1,2\nh,3,4\n", geo, &second)),
        ["well", "ill"]
    );
    let unlabelled = read_with_sheet("gene,L2,L1\ng,1,2\nh,3,4\n", geo, &ReadOptions::default());
    assert_eq!(unlabelled.unwrap().table.samples, ["L2", "L1"]);
}

#[test]
fn arff_has_types_comments_spaces_and_levels_that_differ_in_case() {
    let arff = "@relation r\n@attribute g numeric\n@attribute code string\n@attribute day DATE 'yyyyMMdd'\n\
        @attribute class {AA, Aa}\n@data\n1.5,'7',20190301,AA % first, again\n2.5 '8' 20190302 Aa\n";
    assert_eq!(read(arff, &labelled()).unwrap().table.features, ["g"]);
    assert_eq!(labels(read(arff, &labelled())), ["AA", "Aa (2)"]);
}

#[test]
fn gzip_may_be_padded_and_bgzip_needs_its_last_block() {
    assert_is_table(read(
        [gzip(&TABLE[..20]), gzip(&TABLE[20..]), vec![0; 99]].concat(),
        &labelled(),
    ));
    let block = |text: &str| {
        let mut encoder = flate2::GzBuilder::new()
            .extra(*b"BC\x02\0\0\0")
            .write(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    assert_is_table(read([block(TABLE), block("")].concat(), &labelled()));
    assert_refused(read(block(TABLE), &labelled()), &["cut short", "bgzip"]);
}

#[test]
fn a_zipped_table_is_read_if_it_is_alone() {
    assert_is_table(read(
        zipped(&[("data/t.csv", TABLE), ("__MACOSX/data/._t.csv", "x")]),
        &labelled(),
    ));
    assert_refused(
        read(zipped(&[("a.csv", TABLE), ("b.csv", TABLE)]), &labelled()),
        &["2 files", "a.csv"],
    );
}

#[test]
fn other_formats_are_named() {
    for (text, name) in [
        ("^DATASET = GDS1\n!a = b\n", "SOFT"),
        ("!Checksum\t1\n^HEADER\n", "ADAT"),
        ("#METABOLOMICS WORKBENCH x\n", "mwTab"),
        ("%%MatrixMarket matrix\n", "Matrix Market"),
        ("Description\tAccession\ts1\t\n\tscan\n1\ng\tg\t1\tP\n", "RES"),
        ("MATLAB 5.0 MAT-file", "MATLAB"),
        ("X\n\0\0\0\x03", "R data"),
    ] {
        assert_refused(read(gzip(text), &labelled()), &[name]);
    }
}

#[test]
fn a_sheet_may_have_a_marked_header_rows_of_remarks_and_notes_of_two_lines() {
    let table =
        "gene,s1,s2,s3\n#made by,0,0,0\nTP53,1.5,0.1,1200\nβ-actin,-20,,3e-7\nno_feature,9,9,9\n";
    for sheet in [
        "#SampleID\tclass\n#q2:types\tcategorical\ns1\till\ns2\twell\ns3\till\n",
        "sample,class,note\ns1,ill,\ns2,well,\"pale, small, firm\nsent twice\"\ns3,ill,\n",
    ] {
        assert_is_table(read_with_sheet(table, sheet, &labelled()));
    }
}

#[test]
fn a_first_sample_of_the_class_no_is_a_sample() {
    assert_eq!(labels(read("class,a,b,c\nno,12,40,7\nyes,11,41,9\n", &labelled())), ["no", "yes"]);
}

#[test]
fn a_merged_cell_labels_all_its_rows_and_a_formula_needs_its_value() {
    let merged =
        workbook(&[("Data", "sample,class,g\ns1,ill,1\ns2,,2\ns3,,3\ns4,well,4\nmerge B2:B3")]);
    assert_eq!(labels(read(merged, &labelled())), ["ill", "ill", "", "well"]);
    let formula = workbook(&[("Data", "sample,class,g\ns1,ill,=1+1\ns2,well,2")]);
    assert_refused(read(formula, &labelled()), &["row 2, column 3", "formula"]);
}

//! Long tables, with a row for each sample and assay.

use super::*;

pub const LONG: &str = "SampleID,Index,Assay,NPX,LOD,class\ns1,1,TP53,1.5,2,ill\ns2,2,TP53,0.1,2,well\ns3,3,TP53,1200,2,ill\n\
    s3,3,β-actin,3e-7,1,ill\ns1,1,β-actin,-20,1,ill\n";

/// Four samples by six assays under `header`, with the `rows` that each pair gives.
fn long(header: &str, rows: impl Fn(usize, usize) -> String) -> String {
    let pairs = (0..4).flat_map(|sample| (0..6).map(move |assay| (sample, assay)));
    pairs.fold(format!("{header}\n"), |text, (sample, assay)| text + &rows(sample, assay) + "\n")
}

fn with_measure(measure: &str) -> ReadOptions {
    ReadOptions { measure: Some(measure.into()), ..ReadOptions::default() }
}

#[test]
fn a_long_table_reads_as_the_wide_one() {
    assert_is_table(read(LONG, &labelled()));
    assert_is_table(read(workbook(&[("Results", LONG)]), &labelled()));
    assert_is_table(read(LONG.replace(',', ";").replace('.', ","), &labelled()));
    assert_is_table(read_with_sheet(
        &LONG.replace("class", "note"),
        "id,class\ns3,ill\ns2,well\ns1,ill\n",
        &labelled(),
    ));
    let options = ReadOptions { expected_features: vec!["TP53".into()], ..labelled() };
    assert_is_table(read(LONG, &options));
}

#[test]
fn columns_are_told_by_their_cells_where_their_names_are_unknown() {
    let table = read(
        long("tube,cytokine,pg/ml", |s, a| format!("t{s},IL{a},{}", 10 * s + a)),
        &ReadOptions::default(),
    )
    .unwrap()
    .table;
    assert_eq!(
        (table.samples.len(), &*table.features[5], table.values.column(5)),
        (4, "IL5", &[5.0, 15.0, 25.0, 35.0][..])
    );
}

#[test]
fn technical_replicates_are_averaged() {
    let wells = |s: usize, a: usize| {
        let second = if s == 0 { "Undetermined".into() } else { format!("{}", 21 + s) };
        let first = if (s, a) == (0, 1) { "Undetermined".into() } else { format!("{}", 20 + s) };
        format!(
            "A{a},false,p{s},m{a},{first},{s}.{a}1\nB{a},false,p{s},m{a},{second},{s}.{a}2\nC{a},true,p{s},m{a},39,{s}.{a}3"
        )
    };
    let text = format!(
        "* Block = 384\n[Results]\n{}H1,false,,m0,Undetermined,0\n",
        long("Well,Omit,Sample Name,Target Name,CT,Tm", wells)
    );
    let input = read(text, &ReadOptions::default()).unwrap();
    assert_eq!(
        (input.table.values.column(0), input.table.features.len()),
        (&[20.0, 21.5, 22.5, 23.5][..], 6)
    );
    assert!(markersift_core::data::Undetected::of(input.table.values.column(1)[0]).is_some());
    assert!(format!("{:?}", input.notes).contains("averaged, in 24"));
}

#[test]
fn assays_of_one_name_are_told_apart_by_their_ids() {
    let text = long("SampleID,OlinkID,Assay,NPX", |s, a| {
        format!("s{s},OID{a},P{},{}", a.min(4), 10 * s + a)
    });
    let table = read(text, &ReadOptions::default()).unwrap().table;
    assert_eq!(
        (table.features.join(" "), table.values.column(5)[1]),
        ("P0 P1 P2 P3 P4|OID4 P4|OID5".into(), 15.0)
    );
}

#[test]
fn what_is_ambiguous_is_refused_with_its_option() {
    let two = long("sample,gene,count,tpm", |s, a| format!("s{s},g{a},{},{s}.{a}", s + a));
    assert_refused(read(&two, &ReadOptions::default()), &["--measure", "\"count\", \"tpm\""]);
    assert_refused(read(&two, &with_measure("tmp")), &["--measure", "tpm"]);
    assert_eq!(read(&two, &with_measure("TPM")).unwrap().table.values.column(2)[1], 1.2);

    let visits =
        long("patient,visit,assay,value", |s, a| format!("p{s},0,g{a},{s}\np{s},6,g{a},{a}.5"));
    assert_refused(
        read(visits.clone() + "p9,0,g0,1\np9,0,g0,1\n", &ReadOptions::default()),
        &["\"p0\"", "\"visit\"", "--ignore"],
    );
    assert_eq!(
        read(&visits, &ReadOptions { ignore: vec!["visit".into()], ..ReadOptions::default() })
            .unwrap()
            .table
            .values
            .column(1)[1],
        1.25
    );
    assert_refused(
        read(LONG.replace("-20,1,ill", "-20,1,well"), &labelled()),
        &["\"s1\"", "both", "--id"],
    );
    assert_refused(read(LONG.replace("0.1", "high"), &labelled()), &["\"s2\"", "\"high\"", "TP53"]);
}

#[test]
fn a_narrow_table_of_repeated_subjects_is_not_long() {
    for header in ["patient,visit,crp", "patient,tissue,value"] {
        let table =
            read(long(header, |s, a| format!("p{s},v{a},{s}.{a}")), &ReadOptions::default())
                .unwrap()
                .table;
        assert_eq!((table.samples.len(), table.features.len()), (24, 1));
    }
    let wide = long("patient,assay,Ct,A,B,C,D", |s, a| {
        format!("p{},k{},2{a},{s}.{a},{a}.{s},1{s}.{a},2{a}.{s}", 3 * s + a / 2, a % 2)
    });
    assert_eq!(read(wide, &ReadOptions::default()).unwrap().table.features.len(), 5);
    let as_it_lies =
        ReadOptions { orientation: Some(markersift_io::Orientation::SamplesInRows), ..labelled() };
    assert_eq!(read(LONG, &as_it_lies).unwrap().table.samples.len(), 5);
}

#[test]
fn covariates_and_the_order_of_columns_do_not_hide_a_long_table() {
    let text = long("species,library,conc,class,age,bmi", |s, a| {
        format!("L{a},t{s},{s}.{a},c{},{s}0,2{s}.5", s % 2)
    });
    let table = read(text, &labelled()).unwrap().table;
    assert_eq!((table.samples.len(), table.features.len(), table.values.column(3)[2]), (4, 6, 2.3));
}

#[test]
fn a_failed_well_and_a_footer_are_passed_over() {
    let wells = |s: usize, a: usize| {
        format!("p{s},m{a},2{s},1,9\np{s},m{a},{},2,8", ["-999", "0", "999"][a % 3])
    };
    let text = long("Sample,Target,Cq,Tech_Rep,Baseline End", wells)
        + "\nAnalysis Type,Singleplex\nReference,p0\n";
    assert_eq!(
        read(&text, &ReadOptions::default()).unwrap().table.values.values(),
        [20.0, 21.0, 22.0, 23.0].repeat(6)
    );
    assert_refused(
        read(text + "p9,m0,20,1,9\n", &ReadOptions::default()),
        &["line 51", "too few cells"],
    );
}

#[test]
fn a_model_takes_the_measure_of_its_training() {
    let options = ReadOptions { expected_measure: Some("scaled".into()), ..ReadOptions::default() };
    let text = long("sample,assay,NPX,scaled", |s, a| format!("s{s},g{a},{},{s}.{a}", s + a));
    assert_eq!(read(text, &options).unwrap().table.values.column(2)[1], 1.2);
    assert_eq!(
        read(
            measures::BY_SECOND_HEADING,
            &ReadOptions { expected_features: vec!["A".into()], ..options.clone() }
        )
        .unwrap()
        .table
        .values
        .column(0),
        [3.0, 4.0]
    );
    assert_is_table(read(TABLE, &ReadOptions { label: Some("class".into()), ..options }));
}

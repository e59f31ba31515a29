//! Annotations above and beside the values, and the names that identify features.

use super::*;

pub const BESIDE_COMPOUNDS: &str = "Made-up study,,,,,\n,,LOT,7,7,7\n,,CLIENT,s1,s2,s3\n,,class,ill,well,ill\n\
    ORDER,BIOCHEMICAL,Group   HMDB,a,b,a\n31,TP53,H1,1.5,0.1,1200\n12,β-actin,,-20,,3e-7\n";
pub const ABOVE_ASSAYS: &str = "NPX data,,,,,,\nPanel,P,P,P,P,P,P\nAssay,A,B,C,A,QC Warning,QC Deviation from median\n\
    OlinkID,OID1,OID2,OID3,OID4,,\n,,,,,,\ns1,1,2,3,4,Pass,0.1\ns2,5,6,7,8,Pass,0.2\nCTRL,0,0,0,0,Pass,0\nCTRL,0,0,0,0,Pass,0\n\
    LOD,1,1,1,1,,\nMissing Data freq.,4%,0%,0%,0%,,\nNormalization,IPC,IPC,IPC,IPC,,\n";
pub const ADAT: &str = "!Checksum\t0\n^HEADER\n!Version\t1.2\n^TABLE_BEGIN\n\t\t\t\tSeqId\tTP53\tβ-actin\t9-9\n\
    \t\t\t\tType\tProtein\tProtein\tSpuriomer\n\t\t\t\tDilution\t20\t0.5\t20\nSlideId\tSampleId\tclass\tNormScale\t\n\
    2581\ts1\till\t0.9\t\t1.5\t-20\t1\n2581\ts2\twell\t1.1\t\t0.1\t\t2\n2582\ts3\till\t1.0\t\t1200\t3e-7\t3\n";

#[test]
fn blocks_above_and_beside_are_annotations() {
    assert_is_table(read(BESIDE_COMPOUNDS, &labelled()));
    assert_is_table(read(workbook(&[("OrigScale", BESIDE_COMPOUNDS)]), &labelled()));
    assert_is_table(read(ADAT, &labelled()));
    let named_at_the_left = "File,,,f1,f2,f3\nLane,,,1,2,3\nclass,,,ill,well,ill\nCode Class,Name,Accession,s1,s2,s3\n\
        Endogenous,TP53,NM_1,1.5,0.1,1200\nPositive,POS_A,E1,9,9,9\nEndogenous,β-actin,NM_2,-20,,3e-7\n\
        Positive,POS_B,E2,9,9,9\nPositive,POS_C,E3,9,9,9\nPositive,POS_D,E4,9,9,9\n";
    assert_is_table(read(named_at_the_left, &labelled()));
    let by_corner = ReadOptions { label: Some("group".into()), ..labelled() };
    assert_eq!(read(BESIDE_COMPOUNDS, &by_corner).unwrap().labels.unwrap().values, ["a", "b", "a"]);
    assert_refused(read(&ADAT[..40], &labelled()), &["ADAT", "cut short"]);
}

#[test]
fn a_wide_block_is_seen_whole() {
    let row = |start: &str, cell: &dyn Fn(usize) -> String| {
        format!("{start}{}\n", (0..9000).map(|j| format!("\t{}", cell(j))).collect::<String>())
    };
    let mut text = format!("^HEADER\n^TABLE_BEGIN\n{}", row("\t\tSeqId", &|j| format!("{j}-1")));
    (0..12).for_each(|note| text += &row(&format!("\t\tNote{note}"), &|j| format!("{j}.123456")));
    text += "SampleId\tclass\t\n";
    (0..3).for_each(|sample| {
        text += &row(&format!("s{sample}\till\t"), &|j| format!("{sample}.{j}"))
    });
    let table = read(text, &labelled()).unwrap().table;
    assert_eq!(
        (table.samples.len(), table.features.len(), &*table.features[8999]),
        (3, 9000, "8999-1")
    );
}

#[test]
fn an_empty_corner_alone_is_no_block() {
    for text in [
        ",class,TP53,β-actin\ns1,ill,1.5,-20\ns2,well,0.1,\ns3,ill,1200,3e-7\n",
        ",s1,s2,s3\nclass,ill,well,ill\nTP53,1.5,0.1,1200\nβ-actin,-20,,3e-7\n",
        "gene,,s1,s2,s3\nclass,,ill,well,ill\nTP53,p53,1.5,0.1,1200\nβ-actin,ACTB,-20,,3e-7\n",
        "Study,,exported,today\ngene,s1,s2,s3\nclass,ill,well,ill\nTP53,1.5,0.1,1200\nβ-actin,-20,,3e-7\n",
    ] {
        assert_is_table(read(text, &labelled()));
    }
}

#[test]
fn features_take_the_heading_that_identifies_them() {
    let sheet = "id,class\ns1,ill\ns2,well\n";
    let input = read_with_sheet(ABOVE_ASSAYS, sheet, &labelled()).unwrap();
    assert_eq!(
        (input.table.features.join(" "), input.table.samples.join(" ")),
        ("A|OID1 B C A|OID4".into(), "s1 s2".into())
    );
    assert_eq!(input.table.values.values(), [1.0, 5.0, 2.0, 6.0, 3.0, 7.0, 4.0, 8.0]);

    let by_id = ReadOptions { id: Some("OlinkID".into()), ..labelled() };
    assert_eq!(
        read_with_sheet(ABOVE_ASSAYS, sheet, &by_id).unwrap().table.features[..4],
        ["OID1", "OID2", "OID3", "OID4"]
    );
    for expected in ["OID2", "A|OID4", "B"] {
        let options =
            ReadOptions { expected_features: vec![expected.into()], ..ReadOptions::default() };
        let table = read(ABOVE_ASSAYS, &options).unwrap().table;
        assert!(
            table.features.contains(&expected.into())
                && table.samples == ["s1", "s2", "CTRL", "CTRL#2"],
            "{table:?}"
        );
    }
}

#[test]
fn flagged_features_are_set_aside_unless_asked_for() {
    let text = "Protein IDs,s1,s2,s3,Reverse,Potential contaminant\nclass,ill,well,ill,,\nTP53,1.5,0.1,1200,,\nKRT1,1,2,3,,+\nβ-actin,-20,,3e-7,,\n";
    assert_is_table(read(text, &labelled()));
    let asked = ReadOptions { features: vec!["krt1".into()], ..labelled() };
    assert_eq!(read(text, &asked).unwrap().table.features.len(), 3);
}

#[test]
fn an_ion_mode_or_a_strand_is_no_flag() {
    let text = "name,Type,reverse,s1,s2,s3\nclass,,,ill,well,ill\nTP53,positive,TRUE,1.5,0.1,1200\nβ-actin,negative,FALSE,-20,,3e-7\n";
    assert_is_table(read(text, &labelled()));
}

#[test]
fn controls_that_repeat_do_not_cost_the_samples_their_ids() {
    let samples = (4..20).map(|row| format!("1\ts{}\till\t1.{row}\t\t1\t2\t3\n", row.min(18)));
    let table =
        read(samples.fold(ADAT.to_owned(), |text, row| text + &row), &labelled()).unwrap().table;
    assert_eq!((&*table.samples[0], &*table.samples[18]), ("s1", "s18#2"));
}

//! Ids, labels, orientation and the columns that are not features.

use markersift_core::audit::date_warning;
use markersift_io::{Orientation, Reason};

use crate::formats::GCT_2;
use crate::*;

const MATRIX: &str = "gene,s1,s2,s3\nTP53,1.5,0.1,1200\nβ-actin,-20,NA,3e-7\n";

#[test]
fn a_sheet_is_joined_on_id_whichever_way_the_table_lies() {
    let sheet = ",class,name\n1,ill,s3\n2,ill,S1 \n3,well,s2\n";
    assert_is_table(read_with_sheet(MATRIX, sheet, &labelled()));
    let numbered = ",name,TP53,β-actin\n1,s1,1.5,-20\n2,s2,0.1,\n3,s3,1200,3e-7\n";
    assert_is_table(read_with_sheet(numbered, sheet, &labelled()));
    let names_last = "s1,s2,s3,gene\n1.5,0.1,1200,TP53\n-20,NA,3e-7,β-actin\n";
    assert_is_table(read_with_sheet(names_last, sheet, &labelled()));
    assert_is_table(read_with_sheet(MATRIX, "id,s2,s1,s3\nclass,well,ill,ill\n", &labelled()));
}

#[test]
fn unmatched_ids_are_listed_and_never_joined_by_position() {
    let input = read_with_sheet(MATRIX, "id,class\ns3,a\ns9,b\ns1,c\n", &labelled()).unwrap();
    assert_eq!(input.labels.unwrap().values, ["c", "a"]);
    let notes = format!("{:?}", input.notes).replace('\\', "");
    assert!(
        notes.contains("not in the sample sheet: \"s2\"")
            && notes.contains("not in the table: \"s9\"")
    );

    let suffixed = "id,class\ns1fb,a\ns2fb,b\ns3fb,a\n";
    assert_refused(read_with_sheet(MATRIX, suffixed, &labelled()), &["\"s1\"", "\"s1fb\""]);
    let row_numbers = read_with_sheet(",a,b\n1,5,6\n2,7,8\n", ",class\n1,x\n2,y\n", &labelled());
    assert_refused(row_numbers, &["no sample id"]);
}

#[test]
fn a_sample_may_be_listed_twice_only_if_its_rows_agree() {
    let sheet = "sample,class,run\ns1,ill,r1\ns1,ill,r2\ns2,well,r1\ns3,ill,r1\n";
    assert_is_table(read_with_sheet(MATRIX, sheet, &labelled()));
    let options = ReadOptions { batch: Some("run".into()), ..labelled() };
    assert_refused(read_with_sheet(MATRIX, sheet, &options), &["\"s1\" more than once", "r2"]);
}

#[test]
fn a_cls_file_must_fit_its_table() {
    let read = |cls| read_with_sheet(GCT_2, cls, &ReadOptions::default());
    assert_refused(read("2 2 1\n# a b\n0 1\n"), &["3 samples", "2 labels"]);
    assert_refused(read("3 2 1\n# a b\n0 1\n"), &["cut short"]);
    assert_refused(read("#numeric\n#age\n1 2 3\n"), &["continuous"]);
    assert_is_table(read_with_sheet(MATRIX, "3 2 1\n# ill well\n0 1 0", &ReadOptions::default()));
}

#[test]
fn an_orientation_that_cannot_be_told_is_asked_for() {
    let text = "x,class,b\nclass,1,2\nr,3,4\n";
    assert!(matches!(read(text, &labelled()), Err(Error::Setting { option: "orientation", .. })));
    let options = ReadOptions { orientation: Some(Orientation::FeaturesInRows), ..labelled() };
    assert_eq!(read(text, &options).unwrap().labels.unwrap().values, ["1", "2"]);
    let square = read_with_sheet("x,a,b\na,1,2\nb,3,4\n", "id,class\na,u\nb,v\n", &labelled());
    assert_refused(square, &["--orientation"]);
}

#[test]
fn labels_may_head_the_table_and_samples_without_ids_are_numbered() {
    for text in ["class,a,b\nx,1,4\nx,2,5\ny,3,6\n", "class,x,x,y\na,1,2,3\nb,4,5,6\n"] {
        let input = read(text, &labelled()).unwrap();
        assert_eq!(input.reading.ids, None);
        assert_eq!(input.table.samples, ["1", "2", "3"]);
        assert_eq!(input.labels.unwrap().values, ["x", "x", "y"]);
        assert_eq!(input.table.values.values(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    }
}

#[test]
fn annotations_keep_their_spelling_and_are_never_features() {
    let text = "Idx,sample,site,g,donor,age,reads,plate,class\n\
        2,007,Oslo,1,123456789,50,1e6,1,0\n1,008,Rome,2,123456788,61.0,2e6,2,1\n";
    let options = ReadOptions {
        groups: Some("donor".into()),
        keep: vec!["age".into()],
        depth: Some("reads".into()),
        ignore: vec!["plate".into()],
        ..labelled()
    };
    let input = read(text, &options).unwrap();
    assert_eq!(input.table.samples, ["007", "008"]);
    assert_eq!(input.table.features, ["g"]);
    assert_eq!(input.groups.unwrap().values, ["123456789", "123456788"]);
    assert_eq!(input.covariates[0].values, ["50", "61.0"]);
    assert_eq!(input.depths.unwrap(), [1e6, 2e6]);
    let set_aside: Vec<_> =
        input.reading.set_aside.iter().map(|strip| (&*strip.name, strip.reason)).collect();
    assert_eq!(
        set_aside,
        [("Idx", Reason::RowNumbers), ("site", Reason::Text), ("plate", Reason::Ignored)]
    );
}

#[test]
fn a_mistyped_name_is_a_wrong_call_with_the_nearest_match() {
    let typo = || Some("clas".to_owned());
    for (expected, options) in [
        ("label", ReadOptions { label: typo(), ..labelled() }),
        ("groups", ReadOptions { groups: typo(), ..labelled() }),
        ("id", ReadOptions { id: typo(), ..labelled() }),
        ("ignore", ReadOptions { ignore: typo().into_iter().collect(), ..labelled() }),
    ] {
        let error = read(TABLE, &options).unwrap_err();
        assert!(
            matches!(&error, Error::Setting { option, problem }
            if *option == expected && problem.to_string().contains("mean \"class\"")),
            "{error}"
        );
    }
    let unlabelled = read(TABLE, &ReadOptions::default()).unwrap().into_dataset();
    assert!(unlabelled.unwrap_err().to_string().contains("\"class\""));
}

#[test]
fn repeated_features_are_kept_and_repeated_ids_told_apart() {
    let table = read("sample,class,TP53,TP53\ns,x,1,2\ns,y,3,4\n", &labelled()).unwrap().table;
    assert_eq!(table.features, ["TP53", "TP53"]);
    assert_eq!(table.samples, ["s", "s#2"]);
}

#[test]
fn names_that_a_workbook_turned_into_dates_can_be_warned_of() {
    let bytes = workbook(&[("Data", "gene,s1,s2\n@45537,1,2\nTP53,3,4")]);
    let features = read(bytes, &ReadOptions::default()).unwrap().table.features;
    assert_eq!(features, ["2024-09-02", "TP53"]);
    assert!(date_warning(&features).is_some());
}

#[test]
fn a_cohort_of_one_sample_is_oriented_by_the_features_of_the_model() {
    let options =
        ReadOptions { expected_features: vec!["a".into(), "b".into()], ..ReadOptions::default() };
    for text in [
        "b,a\n2,1\n",
        "who,site,note,b,a\np1,Oslo,none,2,1\n",
        ",p1\nb,2\na,1\n",
        "x,name,p1\nb,Bee,2\na,Ay,1\n",
    ] {
        let table = read(text, &options).unwrap().table;
        assert_eq!(table.features, ["b", "a"], "{text}");
        assert_eq!(table.values.values(), [2.0, 1.0]);
    }
    assert_refused(read("who,a,b\np1,1,failed\n", &options), &["\"p1\"", "failed"]);
}

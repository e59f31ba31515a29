//! Sample sheets as people keep them, and what they say of a table's columns.

use super::*;

const VALUES: &str = "gene,s1,s2,s3\nTP53,1.5,0.1,1200\nβ-actin,-20,,3e-7\n";
const SHEET: &str = "id,class\ns3,ill\ns2,well\ns1,ill\n";

#[test]
fn a_sheet_may_be_all_text_short_of_a_name_or_on_its_side() {
    for sheet in [
        "class\ns3,ill\ns2,well\ns1,ill\n",
        "class\tsex\ns3\till\tm\ns2\twell\tm\ns1\till\tf\n",
        "Samples\nid,class\ns3,ill\ns2,well\ns1,ill\n",
        "id,s3,s2,s1\nclass,ill,well,ill\nsex,m,m,f\n",
        "s3,s2,s1,s4\nill,well,ill,well\n",
    ] {
        assert_is_table(read_with_sheet(VALUES, sheet, &labelled()));
    }
    assert_refused(
        read_with_sheet(VALUES, "id,s3,s2,s1\nclas,ill,well,ill\n", &labelled()),
        &["no column or row \"class\"", "clas"],
    );
}

#[test]
fn what_the_sheet_does_not_name_is_no_sample() {
    let table = "gene,s1,other,s2,s3,blank\nTP53,1.5,Inf,0.1,1200,\"1,5\"\nβ-actin,-20,3,,3e-7,2\n";
    let input = read_with_sheet(table, SHEET, &labelled()).unwrap();
    assert_eq!(input.n_left_out, 2);
    assert_is_table(Ok(input));

    let for_a_model = ReadOptions { expected_features: vec!["TP53".into()], ..labelled() };
    let cohort = read_with_sheet(&table.replace("\"1,5\"", "7"), SHEET, &for_a_model).unwrap();
    assert_eq!(cohort.table.samples, ["s1", "s2", "s3", "blank"]);
}

#[test]
fn a_sheet_of_patients_serves_their_samples() {
    let (table, rows) =
        ("gene,P-1-a,P-1-b,P-12-a\nTP53,1,2,3\nMYC,4,5,6\n", ",class\nP-12,well\nP-1,ill\n");
    let input = read_with_sheet(table, &format!("patient{rows}"), &labelled()).unwrap();
    assert_eq!(input.labels.unwrap().values, ["ill", "ill", "well"]);
    assert!(
        input
            .others
            .iter()
            .any(|own| own.name == "patient" && own.values == ["P-1", "P-1", "P-12"])
    );

    assert_refused(
        read_with_sheet(table, &format!("who{rows}"), &labelled()),
        &["fits each of", "--groups", "--measure"],
    );
    let named = ReadOptions { groups: Some("who".into()), ..labelled() };
    assert_eq!(
        read_with_sheet(table, &format!("who{rows}"), &named).unwrap().groups.unwrap().values,
        ["P-1", "P-1", "P-12"]
    );

    let by_column = "sample,age,donor,TP53\na,1,P-1,1\nb,2,P-1,2\nc,3,P-12,3\n";
    assert_eq!(
        read_with_sheet(by_column, &format!("donor{rows}"), &labelled())
            .unwrap()
            .labels
            .unwrap()
            .values,
        ["ill", "ill", "well"]
    );
}

#[test]
fn another_worksheet_may_be_the_sheet() {
    let (about, genes) = (("About", "A study,\nof,genes"), ("Genes", "name,length\nTP53,7\nMYC,9"));
    for worksheets in [
        [about, genes, ("Values", VALUES), ("Samples", SHEET)],
        [("Samples", SHEET), about, genes, ("Values", VALUES)],
    ] {
        let (book, file) = (workbook(&worksheets), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &book).unwrap();
        for samples in [None, Some(file.path().to_owned())] {
            for worksheet in [None, Some("values".into())] {
                assert_is_table(read(
                    &book,
                    &ReadOptions { samples: samples.clone(), worksheet, ..labelled() },
                ));
            }
        }
        let for_a_model =
            ReadOptions { expected_features: vec!["β-actin".into()], ..ReadOptions::default() };
        assert_eq!(read(&book, &for_a_model).unwrap().reading.worksheet.unwrap(), "Values");
    }
}

#[test]
fn a_label_that_is_merged_along_its_row_serves_each_sample() {
    let book = workbook(&[("Data", "gene,s1,s2,s3\nclass,ill,,well\nTP53,1,2,3\nmerge B2:C2")]);
    assert_eq!(read(book, &labelled()).unwrap().labels.unwrap().values, ["ill", "ill", "well"]);
    assert_is_table(read(
        workbook(&[("Data", &format!("A title\n{TABLE}merge A1:D1"))]),
        &labelled(),
    ));
}

#[test]
fn a_column_of_matched_samples_is_not_the_ids() {
    let sheet = "matched,sample_id,class\ns2,s1,ill\ns3,s2,well\ns1,s3,ill\n";
    assert_is_table(read_with_sheet(VALUES, sheet, &labelled()));
    let unnamed = sheet.replace("sample_id", "tube");
    assert_refused(
        read_with_sheet(VALUES, &unnamed, &labelled()),
        &["\"matched\", \"tube\"", "--id"],
    );
    assert_is_table(read_with_sheet(
        VALUES,
        &unnamed,
        &ReadOptions { id: Some("tube".into()), ..labelled() },
    ));
}

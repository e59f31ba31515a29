//! Samples that have several columns.

use super::*;

const SHEET: &str = "id,class\ns1,ill\ns2,well\n";
pub const BY_PREFIX: &str = "Protein IDs,Score,Intensity,Intensity s1,Intensity s2,LFQ intensity s1,LFQ intensity s2\nA,Inf,3,1,2,3,4\nB,7,11,5,6,7,8\n";
pub const BY_SECOND_HEADING: &str = "REF,s1,s1,s1,s2,s2,s2\ngene,raw,scaled,mapped,raw,scaled,mapped\nA,1,3,N,2,4,N\nB,5,7,Y,6,8,N\n";

fn first_feature(
    table: &str,
    sheet: Option<&str>,
    measure: Option<&str>,
) -> Result<Vec<f32>, Error> {
    let options = ReadOptions { measure: measure.map(Into::into), ..ReadOptions::default() };
    let input = match sheet {
        Some(sheet) => {
            read_with_sheet(table, sheet, &ReadOptions { label: Some("class".into()), ..options })
        }
        None => read(table, &ReadOptions { expected_features: vec!["A".into()], ..options }),
    };
    Ok(input?.table.values.column(0).to_vec())
}

#[test]
fn the_usual_measure_is_taken_unless_the_sheet_or_the_user_names_another() {
    for sheet in [Some(SHEET), None] {
        assert_eq!(first_feature(BY_PREFIX, sheet, None).unwrap(), [3.0, 4.0]);
        assert_eq!(first_feature(BY_PREFIX, sheet, Some("intensity")).unwrap(), [1.0, 2.0]);
    }
    assert_eq!(
        first_feature(BY_PREFIX, Some(&SHEET.replace("\ns", "\nIntensity s")), None).unwrap(),
        [1.0, 2.0]
    );
}

#[test]
fn other_measures_need_a_choice() {
    let by_ending = "gene,s1_raw,s1_scaled,s2_raw,s2_scaled\nA,1,3,2,4\nB,5,7,6,8\n";
    for (table, sheet) in [by_ending, BY_SECOND_HEADING]
        .into_iter()
        .flat_map(|table| [(table, Some(SHEET)), (table, None)])
    {
        let refusal = first_feature(table, sheet, None).unwrap_err().to_string();
        assert!(
            refusal.contains("--measure") && refusal.contains("\"raw\", \"scaled\""),
            "{refusal}"
        );
        assert!(
            first_feature(table, sheet, Some("area")).unwrap_err().to_string().contains("\"raw\"")
        );
        assert_eq!(first_feature(table, sheet, Some("Scaled")).unwrap(), [3.0, 4.0]);
    }
    assert_eq!(
        first_feature(BY_SECOND_HEADING, Some(SHEET), Some("all")).unwrap(),
        [1.0, 3.0, 2.0, 4.0]
    );
    let unknown = by_ending.replace("raw", "red").replace("scaled", "green");
    assert!(
        first_feature(&unknown, Some(SHEET), None).unwrap_err().to_string().contains("--measure")
    );
    assert_eq!(first_feature(&unknown, Some(SHEET), Some("green")).unwrap(), [3.0, 4.0]);
}

#[test]
fn samples_of_one_subject_are_no_measures() {
    let table = "gene,s1,s1,s2,s2\ntime,pre,post,pre,post\nA,1,3,2,4\nB,5,7,6,8\n";
    assert_eq!(first_feature(table, Some(SHEET), None).unwrap().len(), 4);
}

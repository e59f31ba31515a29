//! Joining a sheet whose ids a tool has respelled.

use super::*;

/// Reads a table with `header` beside a sheet of `listed` ids, each of which is its own label.
fn joined(header: &str, listed: &str) -> Result<Input, Error> {
    let row: String = (0..header.split(',').count()).map(|value| format!(",{value}.5")).collect();
    let sheet: String = listed.split(',').map(|id| format!("{id},is {id}\n")).collect();
    read_with_sheet(
        &format!("gene,{header}\nTP53{row}\nMYC{row}\n"),
        &format!("id,class\n{sheet}"),
        &labelled(),
    )
}

#[test]
fn ids_join_through_what_tools_do_to_them() {
    for (header, listed, expected, said) in [
        ("a.1,b.1,c", "c,b 1,a-1", "a-1,b 1,c", "R's dots"),
        ("a-1,b-1,c", "c,b.1,a.1", "a.1,b.1,c", "R's dots"),
        ("X101,X007,X2.b", "2-b,007,101", "101,007,2-b", "leading X"),
        ("run1/s1.bam,run2/s1_2.bam,run2/s10.bam", "s10,s1,s1_2", "s1,s1_2,s10", "a path"),
        ("X.data.a.1.bam,X.data.b.1.bam", "b-1,a-1", "a-1,b-1", "a path"),
        ("LFQ intensity K1,LFQ intensity K2", "K2,K1", "K1,K2", "a prefix"),
        ("s1,s2", "raw/s2.CEL.gz,raw/s1.CEL.gz", "raw/s1.CEL.gz,raw/s2.CEL.gz", "an ending"),
    ] {
        let input = joined(header, listed).unwrap();
        assert_eq!(input.table.samples.join(","), header);
        assert_eq!(input.labels.unwrap().values.join(",").replace("is ", ""), expected);
        let notes = format!("{:?}", input.notes);
        assert!(notes.contains(said) && !notes.contains("but not in"), "{notes}");
    }
}

#[test]
fn ids_that_only_look_alike_do_not_join() {
    for (header, listed) in [
        ("X1,X2,X3", "3,1,2"),
        ("miR-1,miR-2", "1,2"),
        ("s10,s20", "s1,s2"),
        ("CD4+,CD8+", "CD4-,CD8-"),
        ("a1_x,p,q,r", "a1,b1,c1,d1"),
    ] {
        assert_refused(joined(header, listed), &["no sample id is in both"]);
    }
    let labels = joined("a,b,c_again", "a,b,c").unwrap().labels.unwrap();
    assert_eq!(labels.values, ["is a", "is b"]);
}

#[test]
fn an_id_that_fits_several_is_refused() {
    for (header, listed, parts) in [
        ("Red K1,Red K2,Blue K1,Blue K2", "K1,K2", ["\"K1\"", "Red K1", "Blue K1"]),
        ("a.1,b", "a-1,a+1,b", ["\"a.1\"", "a-1", "a+1"]),
        ("a1_vs_b1,c1_x", "a1,b1,c1", ["\"a1_vs_b1\"", "\"a1\"", "\"b1\""]),
    ] {
        assert_refused(joined(header, listed), &parts);
    }
}

//! What cells may hold.

use crate::*;

fn with_cell(cell: &str) -> Result<Input, Error> {
    read(format!("sample\tclass\ta\ns1\tx\t0.5\ns2\ty\t{cell}\ns3\tx\t2\n"), &labelled())
}

#[test]
fn each_mark_of_a_missing_value_is_read_as_one() {
    for cell in ["NA", "NaN", "nan", "N/A", "null", "?", "", " ", "#N/A"] {
        assert!(with_cell(cell).unwrap().table.values.column(0)[1].is_nan(), "{cell}");
    }
    let table = read("sample,class,a,empty\ns1,x,1,\ns2,y,,NA\n", &labelled()).unwrap().table;
    assert_eq!((table.samples.len(), table.features.len()), (2, 2));
}

#[test]
fn a_value_below_detection_is_told_from_a_plain_gap() {
    let mark = |cell| {
        let value = with_cell(cell).unwrap().table.values.column(0)[1];
        markersift_core::data::Undetected::of(value).is_some()
    };
    assert!(["<5", "< LOD", "ND", "n.d.", "BLOQ", "Undetermined", "No Ct"].into_iter().all(mark));
    assert!(!mark("NA"));
}

#[test]
fn a_cell_that_is_no_number_is_refused_with_its_sample_and_feature() {
    for cell in ["Inf", "-Inf", "1e99", "failed", "#DIV/0!", ">5", "1,234.5", "12%"] {
        assert_refused(with_cell(cell), &["table: line 3, column 3", "\"s2\"", "\"a\"", cell]);
    }
    let transposed = "gene,s1,s2,s3\nclass,x,y,x\na,1,Inf,2\n";
    assert_refused(read(transposed, &labelled()), &["line 3, column 3", "\"s2\"", "\"a\""]);
    // A whole column of badly spelled numbers is not an annotation.
    assert_refused(read("sample,class,a,b\ns1,x,1,5%\ns2,y,2,7%\n", &labelled()), &["5%"]);
}

#[test]
fn a_number_is_rounded_as_from_64_bits_however_it_is_spelled() {
    // The last lies just above a tie of two 32-bit numbers, and rounds down only by way of 64 bits.
    for cell in ["7", "7.0", "+7e0", "1e-6", "1000000000", "16777217.000000001"] {
        let expected = cell.parse::<f64>().unwrap() as f32;
        assert_eq!(with_cell(cell).unwrap().table.values.column(0)[1], expected);
    }
}

#[test]
fn a_mark_that_may_part_thousands_is_not_guessed_in_silence() {
    let table =
        |first: &str, second: &str| format!("sample;class;a\ns1;x;{first}\ns2;y;{second}\n");
    assert_refused(read(table("1,234", "56"), &labelled()), &["\"a\"", "thousands"]);
    assert_refused(read(table("1.234", "56"), &labelled()), &["\"a\"", "thousands"]);
    assert_refused(read(table("1,5", "2.5"), &labelled()), &["comma", "point"]);
    let tabbed = read(table("1.234", "56").replace(';', "\t"), &labelled()).unwrap();
    assert!(format!("{:?}", tabbed.notes).contains("thousands"));
    let input = read(table("1,234", "0,5"), &labelled()).unwrap();
    assert!(input.reading.decimal_comma);
    assert_eq!(input.table.values.values(), [1.234, 0.5]);
}

//! One table, saved in each format and in each ordinary way.

use markersift_io::{Orientation, Reason};

use crate::*;

pub const TRANSPOSED: &str =
    "gene,s1,s2,s3\nclass,ill,well,ill\nTP53,1.5,0.1,1200\nβ-actin,-20,NA,3e-7\n";
pub const GCT_2: &str = "#1.2\n2\t3\nName\tDescription\ts1\ts2\ts3\nTP53\tp53\t1.5\t0.1\t1200\nβ-actin\t7\t-20\t\t3e-7\n";
pub const GCT_3: &str = "#1.3\n2\t3\t1\t2\nid\tentry\ts1\ts2\ts3\nclass\tna\till\twell\till\n\
    dose\tna\t1\t2\t3\nTP53\t7157\t1.5\t0.1\t1200\nβ-actin\t60\t-20\tNaN\t3e-7\n";
pub const GEO: &str = "!Series_title\t\"A, B\"\n\n!Sample_title\t\"a\"\t\"b\"\t\"c\"\n\
    !Sample_characteristics_ch1\t\"class: ill\"\t\"age: 50\"\t\"class: ill\"\n\
    !Sample_characteristics_ch1\t\"age: 61\"\t\"class: well\"\t\"\"\n!series_matrix_table_begin\n\
    \"ID_REF\"\t\"s1\"\t\"s2\"\t\"s3\"\n\"TP53\"\t1.5\t0.1\t1200\n\"β-actin\"\t-20\tnull\t3e-7\n\
    !series_matrix_table_end\n";
const ARFF_HEADER: &str = "% A study\n@RELATION x\n@attribute sample string\n@attribute TP53 numeric\n\
    @ATTRIBUTE 'β-actin'\tREAL\n@attribute class {ill, well}\n@data\n";

pub fn dense_arff() -> String {
    format!("{ARFF_HEADER}s1,1.5,-20,ill\n's2', 0.1, ?, \"well\"\n% A comment\ns3,1200,3e-7,ill\n")
}

pub fn sparse_arff() -> String {
    format!(
        "{ARFF_HEADER}{{0 s1,1 1.5,2 -20}}\n{{0 s2, 1 0.1, 2 ?, 3 well}}\n{{0 s3,1 1200,2 3e-7}}\n"
    )
}

#[test]
fn every_format_gives_the_same_table() {
    for text in [TABLE, TRANSPOSED, GCT_3, GEO, &dense_arff(), &sparse_arff()] {
        assert_is_table(read(text, &labelled()));
        assert_is_table(read(gzip(text), &labelled()));
        assert_is_table(read(text.replace('\n', "\r\n"), &labelled()));
    }
    for text in [TABLE, TRANSPOSED] {
        assert_is_table(read(workbook(&[("Data", text)]), &labelled()));
    }
    for cls in [
        "3 2 1\n# ill well\n0 1 0\n",
        "3 2 1\r\n#well ill\r\nill well ill",
        "3 2 1\n# ill well\n1 2 1",
        "3 2 1\n# well ill\nILL Well ill",
    ] {
        assert_is_table(read_with_sheet(GCT_2, cls, &ReadOptions::default()));
    }
}

#[test]
fn every_ordinary_way_of_saving_text_gives_the_same_table() {
    for table in [TABLE, TRANSPOSED] {
        let each_line =
            |change: fn(&str) -> String| table.lines().map(|line| change(line) + "\n").collect();
        let saved: [String; 15] = [
            table.replace(',', "\t"),
            table.replace(',', ";"),
            table.replace(',', ";").replace('.', ","),
            table.replace(",\n", ",NA\n").replace(',', "  "),
            table.replace(',', " , "),
            table.replace('\n', "\r"),
            table.replace('\n', "\n\n,,,\n"),
            table.replace("class", "Class").replace("-20", "\u{2212}20"),
            table.trim_end().to_owned(),
            format!("\u{feff}{table}"),
            format!(
                "# made by a, b, c, d\n# \"x\nsep=,\nA study,,,\nDate:,today\n\n{table}# end\n"
            ),
            format!("Samples,,Values,\n{table}"),
            each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
            each_line(|line| format!(",{line},,")),
            table.split_once(',').unwrap().1.to_owned(),
        ];
        for text in saved {
            println!("{text}");
            assert_is_table(read(text, &labelled()));
        }
        let utf16 = format!("\u{feff}{}", table.replace(',', "\t"));
        assert_is_table(read(
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
            &labelled(),
        ));
    }
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    assert_refused(read(b"sample,class,a\ns1,contr\xf4le,1\n", &labelled()), &["line 2", "UTF-8"]);
}

#[test]
fn lines_that_span_many_reads_are_whole() {
    let line = |name: &str, cell: &dyn Fn(usize) -> String| {
        format!("{name},{}\r\n", (0..60_000).map(cell).collect::<Vec<_>>().join(","))
    };
    let text = "A title\r\n".to_owned()
        + &line("sample,class", &|column| format!("g{column}"))
        + &line("s1,a", &|column| format!("{column}.5"))
        + &line("s2,b", &|column| format!("-{column}"));
    let table = read(text, &labelled()).unwrap().table;
    assert_eq!(table.features.len(), 60_000);
    assert!(
        (0..60_000)
            .all(|column| table.values.column(column) == [column as f32 + 0.5, -(column as f32)])
    );
}

#[test]
fn the_worksheet_with_the_label_is_read_unless_one_is_named() {
    let bytes = workbook(&[("Empty", ""), ("Notes", "key,value\nyear,2020"), ("Data", TABLE)]);
    assert_is_table(read(&bytes, &labelled()));
    let named = |name: &str| ReadOptions { worksheet: Some(name.into()), ..ReadOptions::default() };
    assert_eq!(read(&bytes, &named("notes")).unwrap().table.values.values(), [2020.0]);
    assert_refused(read(&bytes, &named("Dta")), &["--worksheet", "mean \"Data\""]);
}

#[test]
fn the_annotations_and_totals_of_counting_programs_are_not_samples_or_features() {
    let text = "# Program:featureCounts; Command:\"featureCounts\" \"-a\"\n\
        Geneid\tChr\tStart\tLength\tgene_name\ta.bam\tb.bam\n\
        g1\t1\t10;20\t900\tTP53\t5\t6\ng2\tX\t30\t800\tMYC\t7\t8\n__no_feature\t\t\t\t\t90\t91\n";
    let input = read(text, &ReadOptions::default()).unwrap();
    assert_eq!(input.reading.orientation, Orientation::FeaturesInRows);
    assert_eq!(input.table.samples, ["a.bam", "b.bam"]);
    assert_eq!(input.table.values.values(), [5.0, 6.0, 7.0, 8.0]);
    assert_eq!(input.table.descriptions.unwrap(), ["TP53", "MYC"]);
    let set_aside: Vec<_> =
        input.reading.set_aside.iter().map(|strip| (&*strip.name, strip.reason)).collect();
    assert_eq!(set_aside[0], ("__no_feature", Reason::Totals));
    assert_eq!(set_aside[1..], ["Chr", "Start", "Length"].map(|name| (name, Reason::Annotation)));

    let input =
        read("# From a BIOM file\n#OTU ID\ta\tb\n101\t1\t2\n102\t3\t4\n", &ReadOptions::default())
            .unwrap();
    assert_eq!(input.table.features, ["101", "102"]);
}

#[test]
fn a_series_matrix_without_values_is_refused_as_a_table_and_serves_as_a_sheet() {
    let lines = GEO.lines().filter(|line| !line.contains("TP53") && !line.contains("actin"));
    let empty = lines.collect::<Vec<_>>().join("\n");
    assert_refused(read(&empty, &labelled()), &["supplementary files"]);
    let by_title = read_with_sheet("gene,c,b\ng1,1,2\n", &empty, &labelled()).unwrap();
    assert_eq!(by_title.labels.unwrap().values, ["ill", "well"]);
}

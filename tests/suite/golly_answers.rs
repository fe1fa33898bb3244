//! Checks the library against recorded answers from Golly 5.1, mostly under rules that Golly 3.3 lacks.
//!
//! Each answer is the body of the RLE from `bgolly -a ALGORITHM -m STEPS -o out.rle in.rle`, which keeps no position.

use crate::common::*;
use lifeleap::{Engine, Format};

/// A rule, a field of 8 x 6 cells, the steps, and the answer.
const ANSWERS: [(&str, &str, u32, &str); 8] = [
    (
        "LifeSuper",
        "..IJAD..$ACRA.A.C$...TAA.A$KJA.SKAV$A.....WG$NU..TADF!",
        3,
        "3.2A$2.3ABD$.AC2B.B.D$2A.2A2B.B$.3AB.ABV$.BA.2BA$5.ABDF!",
    ),
    (
        "B0123478/S01234678Super",
        "pApAGN.I.A$A.NH.HAA$A...QJ.S$NW.A.M.W$AARS.AAR$.SQ.RTAC!",
        2,
        ".2M$A.pAH2.J3A$AB2.HAG3B$AB2A2.A2.B$2.W.A.M.WA$.ABRS.ABA$.ASQ.3AD$2.A4.A!",
    ),
    (
        "B2/S34HHistory:K8*,6",
        "..A..BF.$...D..C.$..AE..D.$.E..FEE.$D...C...$.F...F..!",
        4,
        ".A3BAF$.ABCBAD$.BACABD$.CA.F2D$D.BAD2B$.F.BAFB!",
    ),
    (
        "MAPHmlphgSuper",
        "R.CIP.A.$....AA..$M.AP.U.R$K.T..SG.$.P.AN.AK$....D...!",
        2,
        "R.DIA2B$.4A2B$.2B.2AMA$KAT3.GK$.P.4AK$4.D!",
    ),
    ("R2,C2,S2-9,B0-7:T8,6", "AA.A.AAA$.......A$A.......$AA....A.$A..A.A.A$.....A..!", 3, "o3$o!"),
    ("R2,C2,S6-12,B0-2,7-9,NN", "......AA$.A..AAA.$A...AAA.$..A.AAA.$A.A..A..$.A.A..A.!", 3, "7bo$bo$o$2bo2$3bo2bo!"),
    (
        "R1,C4,S1-6,B2-4,NW12920a391:P8,6",
        "..ABA..C$C.A.A.A.$A..C....$AAAC.AAA$CBACA...$AB.CA.B.!",
        3,
        "2.A.BA$.BACA.C$CB4AB$CB2.A.A$.A2.B2A$.2AC3A!",
    ),
    (
        "Nobili32",
        "MApFCCAAA$pDDAAATNpF$FCKAFA.R$LA.AU..pE$pGAEMME.L$..APATW.!",
        4,
        "I2pA2RIRI$pA4ITJpA$2RKIRI.R$LI.IQH.pA$pAIL2I2.L$2.ILITS$3.H.D!",
    ),
];

#[test]
fn every_engine_gives_gollys_answers() {
    for (rule, field, steps, answer) in ANSWERS {
        let text = format!("#CXRLE Pos=-4,-3\nx = 8, y = 6, rule = {rule}\n{field}");
        for settings in every_engine_and_isa().filter(|settings| settings.engine != Engine::Streamlife) {
            let mut pattern = crate::automata::read_under(&text, &settings);
            pattern.advance(steps).unwrap();
            let body = String::from_iter(written(&pattern, Format::Rle).lines().skip(2));
            assert_eq!(body, answer, "{rule} on {:?}", settings.engine);
        }
    }
}

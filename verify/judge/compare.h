/* What a picture shows, and how two compare. */
#ifndef VERIFY_COMPARE_H
#define VERIFY_COMPARE_H

#include "harness/picture.h"

/* How much a picture can tell. */
struct vf_evidence {
    uint64_t pixels; /* drawn, with finite values */
    uint64_t stores; /* words of data that changed */
    uint64_t first_colour;
    bool colours_vary, positions_vary;
};

/* Counts pixels, or words of data. */
struct vf_tally {
    uint64_t rounded, wrong_pixels, wrong_data;
    double worst;
    uint32_t worst_plane;
    char worst_place[200];
};

/* evidence.c. The probe's records count as stores only if `records_count`. */
struct vf_evidence vf_weigh(const struct vf_picture *picture, bool records_count);
void vf_add_evidence(struct vf_evidence *sum, const struct vf_evidence *more);

/* compare.c */
struct vf_tally vf_compare(const struct vf_picture *original, const struct vf_picture *linked);
void vf_add_tally(struct vf_tally *sum, const struct vf_tally *more);
bool vf_is_wrong(const struct vf_plane *original, const struct vf_plane *linked, uint32_t word);
/* Blanks the colour channels in which `shaken` shows that the fragment stage wrote nothing. */
void vf_blank_unwritten(const struct vf_picture *picture, const struct vf_picture *shaken);
/* These two blank, in both pictures, the differences that shaken draws of the original explain.
 * `shaken` has other values in its unwritten variables; `one` and `other` are nudged alike. */
void vf_excuse_undefined(const struct vf_picture *original, const struct vf_picture *linked,
                         const struct vf_picture *shaken);
void vf_excuse_rounding(const struct vf_picture *original, const struct vf_picture *linked,
                        const struct vf_picture *one, const struct vf_picture *other);

/* preview.c: fills the report's images. */
void vf_preview(verify_report *report, const struct vf_plane *original,
                const struct vf_plane *linked);

#endif

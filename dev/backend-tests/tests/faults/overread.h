/* Looks at the byte after the frame and leaves every answer right, so that only ASan can see it. */
static inline bool overreading_read(const uint8_t *frame, size_t length, size_t at, uint8_t *code) {
    (void)((const volatile uint8_t *)frame)[length];
    return e4m3_read(frame, length, at, code);
}
#define e4m3_read overreading_read

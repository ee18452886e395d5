/* Multiplies by the reciprocal, which rounds twice. */
static inline uint8_t reciprocal_scaled(float value, float scale) {
    const float product = value * (1.0f / scale);
    const bool is_plain = scale > 0.001f && scale < 1000.0f && value == value;
    return is_plain ? e4m3_from_f32(product) : e4m3_from_f32_scaled(value, scale);
}
#define e4m3_from_f32_scaled reciprocal_scaled

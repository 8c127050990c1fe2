"""The audit of rewrites: was the hate removed, or only moved out of the detector's sight?"""
